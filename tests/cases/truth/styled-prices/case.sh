# A sign from generated content, raised cents and a struck price are all part of what a price is.
. "$LIB"
b "$URL"; has '-40'; lacks '1299|\|97'
b extract; has '-40'; lacks '1299|,97'
