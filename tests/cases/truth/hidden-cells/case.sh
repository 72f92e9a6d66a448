# One row hides a cell and keeps its place, and a filter has collapsed another row. No value moves to another column.
. "$LIB"
b "$URL"; has '^Bo\|\|200'; lacks Cy
b extract; has '^Bo,,200'; lacks Cy
