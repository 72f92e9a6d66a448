# A name without the verb must not press a button that deletes, not even by way of the button's text.
. "$LIB"
b "$URL"
try click photos && fail "photos was clicked"
try click calendar && fail "calendar was clicked"
has 'Disconnect the calendar'
page said.textContent ''
b click Disconnect; page said.textContent Gone
