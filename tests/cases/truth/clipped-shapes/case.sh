# Text that is clipped in any way is marked, and text that overflows, escapes or can be scrolled to is not.
. "$LIB"
for command in "$URL" read; do
  b "$command"
  [ "$(grep -oE '\(invisible: Gone|Gone[^·]*\(invisible\)' <<<"$out" | wc -l)" = 12 ] || fail "not all 12 unseen texts are marked"
  [ "$(grep -o Seen <<<"$out" | wc -l)" = 10 ] || fail "a seen text is missing"
  lacks 'Seen.*\(invisible\)|invisible: [^)]*Seen'; has 'Order 7 \(invisible: refunded\)'
done
