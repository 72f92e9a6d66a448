# A heading in a table's caption or in a row of its own covers the rows up to the next one.
. "$LIB"
b "$URL"; b check Pick --all --in 'Release 1'; has 'all 2 done'
b check Pick --all --in 'Release 3'; has 'all 1 done'
page '[...document.querySelectorAll("table input")].map(box => +box.checked).join("")' 11001
b snapshot Refund; has 'Release 2'
try click Ada; has '"Ada" in "Owner:"'
try click edit; has '"edit" in "Warranty"'
