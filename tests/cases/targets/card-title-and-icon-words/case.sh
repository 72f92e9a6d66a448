# A card's whole title beats a part of another's. A layout class is no hint, and an unseen icon button is no checkbox.
. "$LIB"
b "$URL" --full; lacks '\(only\)'; lacks checkbox
b click 'Support tickets'; page location.hash '#/1'
