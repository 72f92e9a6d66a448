# A class that only marks where the focus will enter a toolbar is no state. One that is drawn is.
. "$LIB"
b "$URL"; has '"List" pressed'; lacks '"Earlier" pressed'; lacks '"Earlier" selected'
