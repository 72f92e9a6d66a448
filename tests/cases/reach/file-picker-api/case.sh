# A button asks for a file through showOpenFilePicker, and `upload` delivers it.
. "$LIB"
b "$URL"; printf hello >note.txt
b click 'Open file'; has 'browse upload'
b upload 'Open file' note.txt; has 'Loaded hello'; page window.got hello
