# `if` and `each`, nested, over redraws and reloads, with one report.
. "$LIB"
b "$URL"
b run 'if Got it' 'click Got it' end 'if Got it' 'click Got it' else 'eval 6 * 7' end; [[ $out == 42 ]] || fail "not the else branch"
b run 'each Overdue; if Disputed --in it; else; click Remind --in it; end; end'
has '^changed'; has '2 jobs queued'; lacks '1 jobs'; at_most 120; page 'log.join()' 'remind A-1,remind D-4'
b run 'each Paid' 'each Remind --in it' 'click it' end end --query E-5; has 'E-5'; page 'log.slice(2).join()' 'remind B-2,remind E-5'
b run 'each Refund' 'click it' end; has 'nothing fits "Refund"'
b run 'each Print' 'click it' end; page 'log.slice(4).join()' 'print A-1,print B-2,print C-3,print D-4,print E-5'

try run 'click Remind --in A-1' 'each Void' 'click it' && fail "a block without its end ran"
has 'line 2: `each` has no `end`'; page log.length 9
try run 'eval 6 * 7' 'each Void' 'click it' end && fail "a disabled button was passed over"
[[ $out == 42$'\n'changed*B-2*'cave_element_disabled: line 3'* ]] || fail "the error is not after the output"
has 'done: [0-9]+,[0-9]+; not done: [0-9]+,[0-9]+,[0-9]+$'; page 'rows.length' 3
out=$("$B" run --json 'each Paid' 'if it' 'click Remind --in it' end end)
[[ $(jq -r .command <<<"$out" | xargs) == 'each if click end' ]] || fail "the JSON is $out"
