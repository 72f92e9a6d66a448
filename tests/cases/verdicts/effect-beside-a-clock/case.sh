# A clock's text in a form hides nothing else that a click shows there.
. "$LIB"
b "$URL"; b wait --ms 1000
b click Details; has '^changed'; has 'Paid by card'
