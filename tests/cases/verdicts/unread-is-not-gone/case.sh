# Rows that a grid has not drawn are not called gone, and a batch over the drawn ones is not called all.
. "$LIB"
b "$URL"
try expect --gone 'Order 77' && fail "an undrawn row was called gone"
has cave_expectation_failed; has "3 of a grid's"
b expect --gone 'Order 77' --in Notes
b wait --gone 'Order 77'; lacks '^gone'; has "3 of a grid's"
b check Select --all; lacks 'all 3 done'; has '3 done; there may be more'
