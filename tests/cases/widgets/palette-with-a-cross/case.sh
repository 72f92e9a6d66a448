# The sample that takes the colour away has a cross, which is no tick.
. "$LIB"
b "$URL"; lacks '= "#eeeeee"'
b set 'Colour=#cc0000'; page chosen '#cc0000'
b get Colour; has '^#cc0000$'
