# February and March lay their days out alike, in the same nodes. A day's uid does not pass to the next month.
. "$LIB"
b "$URL" --full; day=$(grep -oE '\[[0-9]+\] button "15"' <<<"$out" | grep -oE '[0-9]+' | head -1); next=$(uid 'Next month')
b click "$day"; b click "$day"; page out.textContent '15 February 2027'
b click "$next"; try click "$day" && fail "the uid passed to another month"
has cave_stale_uid; b click "$next"
