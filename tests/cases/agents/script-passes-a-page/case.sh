# A script's report names the navigation that it passed and does not print it, counts a palette, and says nothing of a
# dialog that it has dealt with but its question.
. "$LIB"
b run "$URL" 'click Paint'; has 'lines of header and sidebar: "Home" "Paint" "Brushes" "Orders"'; lacks 'link "Brushes"'
has '\(20 colours\)'; lacks 'button ""'
b snapshot --full; has 'button ""'
b run 'click Clear' 'click Yes'; has 'Clear the wall\?'; lacks '^\+ (dialog|#)'
b click Brushes; has '^# Brushes'; lacks 'header and sidebar'
