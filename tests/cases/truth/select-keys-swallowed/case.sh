# Keys do not open this list, as on macOS. Typing its label would pick by prefix, and fire a change for each key.
. "$LIB"
b "$URL"; b select Country 'United States'; has 'set by script'; page '[country.value, changes].join()' 'United States,1'
