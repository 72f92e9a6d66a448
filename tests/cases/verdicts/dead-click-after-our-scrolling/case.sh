# Reaching a target may scroll a box that a person cannot. What that covers or uncovers is no effect of the click.
. "$LIB"
b "$URL"; b click 'Add page'; has '^unchanged'
b click Numbering; has '^unchanged'
b click 'Add page'; has '^unchanged'
