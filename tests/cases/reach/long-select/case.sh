# The last of 5,000 options, with one change event and within the usual timeout.
. "$LIB"
b "$URL?5000"; b eval 'changes = 0; s.onchange = (event) => (changes += event.isTrusted); 0'
b select City 'City 4999'; has '^changed'; page 's.value + " " + changes' 'City 4999 1'
# The option above is disabled, or is the one that is chosen now.
b "$URL?40"; b eval 'changes = 0; s.onchange = (event) => (changes += event.isTrusted); s[29].disabled = true'
b select City 'City 30'; b select City 'City 31'; b select City 'City 30'; page 's.value + " " + changes' 'City 30 3'
