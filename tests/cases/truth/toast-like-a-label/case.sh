# A toast is reported although a label has its words, and a card that stays is not said to have gone.
. "$LIB"
b "$URL"; b click Store; has 'came and went: "Saved"'
b click Add; has 'was added'; lacks '^!'
try wait 'Order saved' --timeout 1s && fail "wait found words across two blocks"
true
