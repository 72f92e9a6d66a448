# Other punctuation is forgiven anywhere, and a word left out only where a click commits to nothing.
. "$LIB"
b "$URL"; b check priority::high; page high.checked true
b click 'Custom Rules'; page out.textContent tab
try click 'Delete drafts'; has cave_target_not_found; page out.textContent tab
