# A row's Delete button appears under the pointer. A click on the row does not land on it.
. "$LIB"
b "$URL"; b click css=#row; page 'seen.join()' row
