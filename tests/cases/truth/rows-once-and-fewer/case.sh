# `each` visits a row once, a title over the headers is no header, and a table that a filter has cut is not "as before".
. "$LIB"
b "$URL"; lacks 'button "Payer"'
b run 'each Garcia' 'click Note --in it' end; page 'noted.join()' maria,mario
b extract; has '^Email,Name,Action$'; lacks '^column|left out'
b click Filter; has '2 rows'; has Mario
b click Reversed; has Mario
