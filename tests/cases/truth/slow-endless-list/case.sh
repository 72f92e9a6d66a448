# An endless list says that it is loading, and gets its next rows from a timer after 4 s.
. "$LIB"
b "$URL"; try extract --scroll --json; has 'Item 60|"complete": ?false'
