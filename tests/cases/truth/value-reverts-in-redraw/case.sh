# The form is drawn again with the old value as soon as it is typed in. `fill` says what the page kept.
. "$LIB"
b "$URL"; not_kept fill Limit 99; has 'kept "10"'
