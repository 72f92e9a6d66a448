# A box that goes from mixed to on, and from off to mixed, ends in the state that was asked for.
. "$LIB"
b "$URL"; b check Toppings; page box.ariaChecked true
b eval 'box.ariaChecked = "mixed"'; b uncheck Toppings; has unchecked; page box.ariaChecked false
not_kept uncheck Frozen; has 'kept it mixed'; page clicks 1
