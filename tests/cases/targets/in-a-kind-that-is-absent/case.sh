# The page has no dialog, table or form. Its one landmark must not stand in for them.
. "$LIB"
b "$URL"
for kind in dialog modal table form; do
  try click Delete --in $kind --timeout 500ms && fail "clicked in a $kind"; has cave_target_not_found
done
page window.deleted undefined
