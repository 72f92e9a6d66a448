# A value that the page clamps as its field is left is not sent. One that it only formats is sent in one call.
. "$LIB"
b "$URL"
for send in 'click Order' 'press Enter'; do
  try run 'set Quantity=25' "$send" && fail "$send succeeded"
  has cave_value_not_kept; has '"25" to "10"'; page out.textContent ''
done
try fill Quantity 26 --submit && fail "--submit succeeded"
has cave_value_not_kept; page out.textContent ''
b click Order; page out.textContent 'Ordered 10 at 5'
b run 'set Price=1200' 'click Order'; page out.textContent 'Ordered 10 at 1,200.00'
b fill Price 7 --submit; page out.textContent 'Ordered 10 at 7.00'; page sent 3
