# The lines that end a card come with a match. They must not seem to stand under the match's heading.
. "$LIB"
b "$URL" Weaving 27; has 'Weaving 27'; has 'Weaving 23'
[[ $(sed '/Weaving 23/q' <<<"$out" | grep '^#' | tail -n 1) == *Finished ]] || fail "a finished course is shown as upcoming"
