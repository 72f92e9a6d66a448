# Several uids on a page that redraws after each click: one report, and a failure says what was and was not done.
. "$LIB"
b "$URL"
barley=$(uid Barley) lentils=$(uid Lentils) millet=$(uid Millet) oats=$(uid Oats) quinoa=$(uid Quinoa) rice=$(uid Rice)
spelt=$(uid Spelt) idle=$(grep -oP '\d+(?=\] button "Idle)' <<<"$out") empty=$(grep -oP '\d+(?=\] button "Empty)' <<<"$out")
b click "$barley,$millet,$idle,$oats"; page 'starred.join()' Barley,Oats
[[ $(grep -c '^changed' <<<"$out") == 1 && $out == changed* ]] || fail "not one report"
has 'Millet is sold out'; has "^! $idle: unchanged"; lacks 'Lentils|Spelt'

try click "$lentils" "$quinoa" "$rice" && fail "a disabled button was passed over"
has '^changed'; has cave_element_disabled; has "^done: $lentils$"; has "^not done: $quinoa,$rice$"
page 'starred.join()' Barley,Oats,Lentils
out=$("$B" click "$rice,9999,$spelt" --json 2>/dev/null)
[[ $(jq -c '[.verdict, .done[].target, .not_done, .error.code]' <<<"$out") == "[\"changed\",\"$rice\",[\"9999\",\"$spelt\"],\"cave_unknown_uid\"]" ]] ||
  fail "the JSON is $out"

try click "$rice,$empty,$spelt" && fail "a dialog was passed over"
has '^dialog confirm'; has "^not done: $spelt$"
b dialog dismiss; has "\[$rice\].*Star"; page 'starred.join()' Barley,Oats,Lentils

b click 1,2; page figure named
try click "$rice,$spelt" --read-only && fail "a read-only session clicked"
has cave_read_only
