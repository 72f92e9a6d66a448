# Opening an address dismisses a dialog. That must be said even when the address then does not load.
. "$LIB"
b "$URL"; b click Leave; has 'Discard the draft'
try open http://127.0.0.1:1/ && fail "it loaded"
has cave_navigation_failed; has 'dismissed.*Discard the draft'
