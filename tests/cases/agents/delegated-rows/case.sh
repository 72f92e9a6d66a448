# Rows that work through a delegated listener or a hover cursor have uids, and a click on one lands on its title.
# Buttons that show on hover are reached through their row.
. "$LIB"
b "$URL"; view=$out; lacks '\] \w+ "Call Ada'
b click "$(uid 'Lost badge' 2)"; page out.textContent 'ticket Lost badge'; page 'document.querySelectorAll(":checked").length' 0
out=$view; b click "$(uid Plan.odt)"; page out.textContent 'open Plan.odt'
out=$view; b click "$(uid 'Buy stamps')"; page out.textContent 'open Buy stamps'
out=$view; b click "$(uid 'Water plants' 2)"; page out.textContent 'flag Water plants'
b click Archive --in 'Buy stamps'; page out.textContent 'Archive Buy stamps'
b click Pin --in 'Call Bo'; page out.textContent 'Pin Call Bo'
