# Whatever sets a value fails if the field holds another, and presses no Enter. Another format is a success.
. "$LIB"
b "$URL"
for step in 'fill Code 12345 --submit' 'type Code 9' 'set Code=54321 --submit'; do
  try run "$step" && fail "$step succeeded"
  has cave_value_not_kept
done
page out.textContent ''
b fill Phone 5551234567; has '\(555\) 123-4567'
b fill Tags 'herbs,'; b select Country 'United States'; has US
try select Country Peru && fail "another country passed for Peru"
has cave_value_not_kept; has Uganda
