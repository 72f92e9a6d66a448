# `--all` takes every row that `--in` fits. With several rows ticked, a name means the toolbar's button, and not the one
# that the row under the pointer shows.
. "$LIB"
b "$URL"; b check checkbox --all --in Overdue
page '[...document.querySelectorAll(":checked")].map((box) => box.value).join()' A-1,A-3
b click Archive; page out.textContent 'all ticked'
