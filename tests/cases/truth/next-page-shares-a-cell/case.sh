# The next page replaces all rows, and one old and one new row alone say "Paid". That makes no edit of the two.
. "$LIB"
b "$URL"
b click Next; has '^\+ A-4'; has '^- .*A-1'
