# A script says that a dialog is still open after its last button. One that closes or goes on to a next step needs no word.
. "$LIB"
b run "$URL" 'click Pay' 'click More' 'click Next' 'get Amount'; lacks 'still open'
b run 'click Record' 'get Amount'; has '! the dialog is still open'
b click Record --quiet; has '! the dialog is still open'
b run 'click Finish' 'expect Pay'; lacks 'still open'
