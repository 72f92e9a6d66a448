# Chrome's tree lacks a space whose neighbour is a comment, an empty text or a hidden element, and a margin in a name.
. "$LIB"
b "$URL" --full; lacks AdaKing; has 'link "Ada King"'; has 'let x'
b extract; lacks AdaKing
(($(grep -c ',Ada King,' <<<"$out") == 6)) || fail "not every name has its space"
has ',Lovelace,'
