# A record is not skipped because something else has come to fit the name better, nor lost on a reload because its picture
# and its title are links of one name.
. "$LIB"
b run "$URL" 'each Notebook' 'check checkbox --in it' end; lacks skipped
page 'document.querySelectorAll(":checked").length' 3
b run 'each Lantern' 'click Buy --in it' end; lacks skipped
page 'new Set(sessionStorage.bought.trim().split(" ")).size' 3
