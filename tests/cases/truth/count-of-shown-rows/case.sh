# An answer counts the rows that it shows, also when a box around each keeps them from being laid out in cells.
. "$LIB"
for box in article div; do
  b "$URL?$box" saffron; has 'table 3 of 49 rows'; has 'Saffron 48'; lacks Pepper
done
