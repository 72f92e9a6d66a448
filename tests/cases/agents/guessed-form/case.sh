# What an agent guesses of a form works: a group's label with a box's name, and a role where only one field has it. A
# drawn dropdown that still asks for a choice shows its few options.
. "$LIB"
b "$URL"; has 'Select size.*\(Small\|Large\)'
b set 'Reviewers=Bo Kerr' 'Watchers=Ada Lind'; page '[...document.querySelectorAll(":checked")].map((box) => box.id).join()' r2,w1
b fill textbox Hello; page note.value Hello
