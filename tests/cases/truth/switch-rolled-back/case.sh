# A box is ticked at once, and unticked when the server refuses. The report is not that it is on.
. "$LIB"
b "$URL"; not_kept check Auto-renew; has 'kept it unchecked'; has 404; page box.checked false
