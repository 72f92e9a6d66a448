# Icons and dots say something of their rows. A field takes no label from the row above, or from the next column's title.
. "$LIB"
b "$URL"; has 'Fix the gate.*closed-icon'; lacks 'Paint the shed.*closed-icon'; has 'Pager" active-dot'
lacks 'combobox "Owner"|checkbox "Item"'; has 'textbox "Town".* required'
