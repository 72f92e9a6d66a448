# Of the site's `Issues` and the project's `Issues 32`, a person inside the project means the latter. A card keeps all
# the links that end it.
. "$LIB"
b "$URL#/teams/shop"; b snapshot Spring; has 'link "Edit"'; has 'link "Close"'
b click Issues; page location.hash '#/teams/shop/issues'
b "$URL#/home"; b click Issues; page location.hash '#/issues'
