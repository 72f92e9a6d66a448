# A drawer beside its shade is a modal, and what floats above it stays in the view. An app's fixed shell is none, and
# neither is the clear layer under a menu.
. "$LIB"
b "$URL"; lacks 'dialog'; has Holiday
b click Share; b snapshot; has 'modal'; has 'Share album'; lacks Holiday
b click Until; b snapshot; has '\] button "Friday"'; has 'Links expire'
b click Friday; b click Share; page out.textContent shared
b click More; b snapshot; lacks 'modal'; has Holiday
