# A word that a plain text and a button share picks neither, and the button is offered.
. "$LIB"
b "$URL"; try click Refund && fail "it clicked"; has 'button "Add refund"'; page 'seen.join()' ''
b click Ada; page 'seen.join()' owner
