# Several options in lists that toggle and in lists that need a key, radio buttons with and without a group, checkboxes.
. "$LIB"
b "$URL"
b select Toppings Ham 'Red onion'; lacks kept; page 'chosen(toggles)' 'Ham,Red onion'
b select Sides Ham Olives; lacks kept; page 'chosen(keyed)' 'Ham,Olives'
b select Sides Olives Ham; has '^unchanged'
b select Sides Red onion; page 'chosen(keyed)' 'Red onion'
try select Sides Ham Kale; has 'no option is "Kale"'; page 'chosen(keyed)' 'Red onion'
b set Sides=Ham,Corn; page 'chosen(keyed)' 'Ham,Corn'
not_kept select Crust Deep; has 'the page kept "Thin"'
b select Size Extra large; lacks kept
try select Size Huge --timeout 1s; has disabled
b select Delivery Van
b select Extras Dip Cola; page 'ticked()' 'l,van,dip,cola'
