# Suggestions with no role, no pointer cursor and no listener of their own. An echo or a remark is none.
. "$LIB"
b "$URL"
b select From Hull; page picked.from Hull
b select To Hull; page picked.to Hull
b select To 'Ely, Cambs'; page picked.to 'Ely, Cambs'
try select Via Hull; has 'no option is'
try select From York; has 'no option is'; page 'picked.from + from.value' HullHull
