# A class that styles a press is no state, and a tinted button that shows a tick is no checkbox.
. "$LIB"
b "$URL"; has 'button "Pin"'; has 'button "Copy"'
lacks pressed; lacks check
