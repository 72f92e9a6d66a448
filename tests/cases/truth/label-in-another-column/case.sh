# A text that is level with a field is not its label when each stands in a column with texts of its own.
. "$LIB"
b "$URL"; has 'textbox "" = "Call back"'; has 'textbox "Owner"'
