# A bold first record, a card's title bar, labels over fields and pairs of facts line up too, and have no headers.
. "$LIB"
b "$URL"; has 'Ann.*Lunch'; lacks '^table|\|'
