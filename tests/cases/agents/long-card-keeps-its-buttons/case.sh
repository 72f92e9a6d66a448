# A card that is too long to show whole keeps its start and its buttons, so that those of another are not taken for them.
. "$LIB"
b "$URL" Saffron; has 'Order 3.*Saffron.*\[[0-9]+\] button "Approve"'
