# `--all` and `each` skip a record that no longer fits at its turn, and say when more have come to fit.
. "$LIB"
b "$URL"; b click Remind --all --in overdue; has 'skipped [0-9]+: no longer fitted'
page 'reminded.join()' 'Ada,Di'
b run "$URL" 'each Remind --in overdue' 'click it' end; has 'skipped [0-9]+: no longer fitted'; has '2 done'
page 'reminded.join()' 'Ada,Di'
b "$URL"; b click Remove --all; has '4 done; 1 more fit now'
page 'rows.map(row => row[0]).join()' Ed
