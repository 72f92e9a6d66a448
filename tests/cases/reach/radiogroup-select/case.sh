# `select` ticks a radio button in a named group.
. "$LIB"
b "$URL"; b select Size Large; page l.checked true
