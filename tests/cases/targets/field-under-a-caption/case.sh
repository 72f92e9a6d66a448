# A nameless field is found by the legend or the button that heads its box, and `upload` follows no link.
. "$LIB"
b "$URL"
b set Name=Kettle Notes=Checked 'Add filter=Owner'
page '[title.value, notes.value, secret.checked, filters.textContent].join()' Kettle,Checked,false,Owner
try upload Files "$CASE/index.html" && fail "a link took a file"
has cave_wrong_element; page title.value Kettle
# An option and a button that both fit do not do the same.
try click Create && fail "one of two was taken"
has cave_ambiguous_target
