# A choice that draws its whole form anew has closed the panel. What is new on the page is no open list.
. "$LIB"
b "$URL"; b set 'Tint colour picker=#cc0000'; page tint '#cc0000'; lacks 'still open'
