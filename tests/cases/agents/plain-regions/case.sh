# A bar at the top and a column at the side are the header and the sidebar, with no landmark and no telling class.
. "$LIB"
b "$URL" --in header; has Account; lacks Quotes
b snapshot --in sidebar; has Quotes; lacks 'Account|payment'
b read; has 'payment run'; lacks 'Quotes|Account'
