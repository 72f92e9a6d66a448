# The checkbox of a list's only row is not named by the line over the list. A lone switch is named by the line over it.
. "$LIB"
b "$URL"; has 'checkbox ""'; lacks 'checkbox "Found'; has 'checkbox "Alerts"'
