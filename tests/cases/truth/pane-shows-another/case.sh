# A pane keeps its nodes and shows another letter, with no heading. Its Delete is no longer the one that was seen.
. "$LIB"
b "$URL"; old=$(uid Delete); b eval 'subject.textContent = "Your contract"; body.textContent = "Please sign both copies."'
try click "$old"; page deleted ''
