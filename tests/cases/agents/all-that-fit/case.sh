# --all acts on every element that fits, inside --in, with one short report.
. "$LIB"
b "$URL"
b check Select --all --in Due; has '5 selected'; has 'all 5 done'; lacks '[1-4] selected'; at_most 400
page '[...picked].join()' Emma,Ulysses,Beloved,Dracula,Walden
b check checkbox --all; page picked.size 7
b check Select --all; has '^unchanged'
b uncheck css=.pick --all; page picked.size 0
try click Renew --all && fail "nothing fits, and that is no error"
has cave_target_not_found
b eval 'app.innerHTML = "<button>Renew</button>".repeat(501); 0'
try click Renew --all && fail "the cap did not hold"
has 'cave_limit_exceeded: 501 elements'
