# Two people in a list have one name. `select` does not take the first for granted.
. "$LIB"
b "$URL"; try select Reviewer 'Sam Lee'; has cave_ambiguous_target; page chosen ''
b click "$(uid Legal)"; page chosen legal
try select Owner 'Sam Lee'; has '"s1" "s2"'; b select Owner s2; page owner.value s2
