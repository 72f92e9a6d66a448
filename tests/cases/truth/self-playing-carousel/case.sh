# A carousel's turns are not the effect of a click. Requests past the first three are counted.
. "$LIB"
b "$URL"; b click Noop; has '^unchanged'; has 'sent 2 more'
b click Noop; has '^unchanged'
