# A table that lays out lists and checkboxes with their labels is a form, although it is larger than the data.
. "$LIB"
b "$URL"; b extract; has '^7,Kettle leaks$'; lacks 'Order by'
