# Levels, value texts and pictures without alt show. A heading's wrapper does not end its section, and a card does.
. "$LIB"
b "$URL"
has '^ \[[0-9]+\] treeitem "view"'; has '^     \[[0-9]+\] treeitem "deep.rs"'
has '"Upload" = "Checking files"'; has '"Size" = "Large" \(3\)'
has '^a\|image \(up.png\)'; has '^b\|image \(no alt\)'; has '^image \(chart.png\)$'; lacks 'dot|wave'
b snapshot --in Owners; has 'Ada owns'; lacks 'Bo reads'
b snapshot --in Readers; has 'Bo reads'
b snapshot --in Quota; has 'Nine gigabytes'; lacks Plans
b snapshot --in Big; has '£2'; lacks 'include tax'
