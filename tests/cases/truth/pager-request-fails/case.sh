# The request for page two fails, and the page keeps its first rows. The crawl is not complete.
. "$LIB"
b "$URL"; try extract --next Next --json; has '"complete": ?false'
