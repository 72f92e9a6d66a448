# A button says Copied for a moment through generated content alone. That is not nothing.
. "$LIB"
b "$URL"; b click 'Copy link'; lacks '^unchanged'
