# A picture under a transparent checkbox is no second checkbox. A page's own state wins where it cancels the click.
. "$LIB"
b "$URL"; (($(grep -o 'checkbox' <<<"$out" | wc -l) == 2)) || fail "not two checkboxes"
b check Task; has 'Task" checked'; page picked true
b uncheck Task; has unchecked; page picked false
