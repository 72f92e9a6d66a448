# Fields outside a form cannot be submitted. Their buttons are named, so that no look is needed.
. "$LIB"
b "$URL" --quiet
b set Name=Fern --submit; has 'changed nothing'; has 'button "Plant it"'; lacks Help
try set Hardy=on --submit && fail "nothing was submitted"
has 'no form'; has 'button "Plant it"'
b click "$(uid 'Plant it' 2)"; has Planted
