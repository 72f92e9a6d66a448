# A group's title, a detail row and a repeated header are no records, a box's cell is its state, and a query for an empty
# table gets no other table.
. "$LIB"
b "$URL"; b extract Shipments; has 'left out, such as "Open"'
[[ $(grep -v '^!' <<<"$out") == $'Part,Shipping,Keep\nBolt,air,true\nLatch,sea,false\nRivet,air,true' ]] || fail "other records"
try extract 'Shipping events' && fail "another table was taken"
b extract 'Shipping costs'; has 'no records have all of these words; this is table'
