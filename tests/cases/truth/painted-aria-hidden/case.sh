# What is painted shows although it is aria-hidden, and can be used. Icons, doubles and the page behind a dialog do not.
. "$LIB"
b "$URL"
has '^Total £42.10 with tax$'; has '^Rate 3.75$'; has '^Basket$'; has '^3 hours ago$'; has '^\$9.99$'
has '^Tea 4\|4$'; has '^Jam\|19$'; has '^## Delivery'; lacks 'hunter2|Faded'
[ "$(grep -c 'Free returns' <<<"$out")" = 1 ] || fail "a double"
b fill Street 'Mill Lane'; page street.value 'Mill Lane'
b select Speed Fast; page speed.value Fast
b check Gift; page gift.checked true
b snapshot; has 'textbox "Street" = "Mill Lane"'; has 'combobox "Speed" = "Fast"'; has 'checkbox "Gift" checked'
b click 'Cancel order'
b snapshot --full; has 'button "Yes"'; lacks 'Total|Street'
