# The page leaves aria-expanded set when it closes its list, whose options are plain links.
. "$LIB"
b "$URL"; b select Labels bug
page saved.textContent 'Saved labels: bug'
lacks 'still open'
b select Labels question
page saved.textContent 'Saved labels: bug,question'
b click 'css=#dd'; b select 'css=#dd' urgent
page 'String(dd.querySelectorAll(".checked").length)' 3
