# A redraw that turns an icon and counts a badge up ends no uid.
. "$LIB"
b "$URL"; star=$(uid 'Bo Kerr') starred=$(uid '"Starred') refresh=$(uid Refresh)
b click "$star"; page 'letters[1].starred' 1
b click "$star"; page 'letters[1].starred' 0
b click "$refresh"; b click "$starred"; page document.title Starred
