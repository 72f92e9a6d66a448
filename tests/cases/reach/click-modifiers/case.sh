# Keys are held during a click, as flags of the click and as key events, and are let go afterwards.
. "$LIB"
b "$URL"
b click Alpha --with Shift; page o.textContent 'a click false true Shift'
b dblclick Beta --with ctrl+Shift; page o.textContent 'b dblclick true true Control Shift'
b rightclick Alpha --with Shift; page o.textContent 'a contextmenu false true Shift'
b click 1,2 --with Shift; page o.textContent 'b click false true Shift'
b click Erase --with Shift; has '^dialog'; b dialog accept
b click Alpha; page o.textContent 'a click false false'
try click Alpha --with Enter; has 'not a modifier key'
try hover Alpha --with Shift; has 'goes with click'
b click Other --with ControlOrMeta; has 'tab 2'
