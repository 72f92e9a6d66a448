# A query that goes with an action and fits a small modal gets all of it, fields included.
. "$LIB"
b "$URL"; b click 'Create key' --query key; has 'textbox "Label"'; lacks 'Old key'
