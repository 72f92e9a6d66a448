# Lists with no roles: a like-named link elsewhere is no option, and a list with its own Apply button is left open.
. "$LIB"
b "$URL"; b select Owner Ada; page '[owner.value, location.search].join()' Ada,
b "$URL"; try select Owner Cy && fail "a link outside the list was taken for an option"
page location.search ''
b "$URL"; b select Tags urgent; has '^!.*still open'; page '[ticked, tags.hidden].join()' true,false
