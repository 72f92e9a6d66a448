# One editor swallows the select-all key, one takes only pasted text, and a field swallows Backspace.
. "$LIB"
b "$URL"; b fill Notes new; page notes.textContent new
b fill Code 'x = 1'; has 'pasted by script'; page code.textContent 'x = 1'
b fill Boxes 5; page boxes.value 5; b clear Boxes; page boxes.value ''
