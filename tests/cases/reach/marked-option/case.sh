# A drop-down takes the choice, and marks it only in its closed list. One option does nothing.
. "$LIB"
b "$URL"
b select Reason Late; has '^changed'; has 'still shows "Select reason...", but the option is marked'
not_kept select Reason Other; has '^unchanged'; has 'the page kept "Select reason..."$'
try select Reason Lost; has '"Damaged" "Late" "Other"'
