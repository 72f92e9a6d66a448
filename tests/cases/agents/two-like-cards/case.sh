# A change in one of two cards that are redrawn is not reported of the other, and like changes are named apart.
. "$LIB"
b "$URL"; b set News=off Tips=off Sales=off Polls=off --in Phone; has '4 checkboxes unchecked: "News" "Tips" "Sales" "Polls"'
b set News=off Tips=off --in Laptop; has 'Laptop'; lacks 'Phone|moved'
