# `type` with no target goes to the caret, in any frame. It is refused where no field would take it.
. "$LIB"
b "$URL"
try type hello; has 'no field has the focus'
b press Name End ArrowLeft; b type 'b b'; page n.value 'ab bc'
b focus Note; b type 12; page f.contentWindow.t.value 12
b focus Key; b type tr0ub4dor-horse; lacks tr0ub4dor; page k.value.length 15
b focus Go; try type 'a b'; has 'takes no text'
