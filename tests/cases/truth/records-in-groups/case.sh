# A list that headings part into days is exported whole, labels in cells stay, and a virtual list says that it has more.
. "$LIB"
b "$URL"; b extract Ines; (($(grep -c Ines <<<"$out") == 3)) || fail "not all three edits"
b extract Monday; (($(grep -c Ines <<<"$out") == 1)) || fail "not Monday's edit alone"
b extract Rights; has '^Ada,ADMIN$'; has '^Bo,"\[x\] READ, WRITE"$'
b extract Samples; has 'incomplete: the list draws only'; lacks '^Remark'
