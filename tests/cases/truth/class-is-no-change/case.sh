# An icon's class is no state, and items that keep their class have not changed when another loses it.
. "$LIB"
b "$URL"; lacks 'Apply" current'
b click Insights; lacks 'Content|Users'
b click Red; lacks 'Green|Blue'
