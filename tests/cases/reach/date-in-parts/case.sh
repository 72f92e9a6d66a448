# One ISO value goes into text fields, lists, spinbuttons that go round, and segments that take digits.
. "$LIB"
b "$URL"; has '"minute, Pickup" = "--"'
b fill 'Date of birth' 1990-03-09; lacks kept; page '[d.value, m.value, y.value].join()' 09,03,1990
b fill 'Card expiry' 2031-11; lacks kept; page 'em.value + ey.value' November31
b fill Arrival 2031-01-02; lacks '^!'; page 'shown(wheels)' '2 January 2031'
b fill Pickup 14:05; lacks kept; page 'shown(segments)' '2 5 PM'
b fill Start 2031-04-05; lacks kept; b fill Start 07; page 'sd.value + sm.value + sy.value' 070431
b fill Monat october; page 'shown(wheels)' '2 October 2031'
try fill Monat Smarch; has 'cannot hold'
try fill Tag 32; has 'from 1 to 31'
try fill Arrival 2031-02-30; has 'a date such as'
try fill Arrival 2050-02-03; has 'from 2020 to 2040'; page 'shown(wheels)' '2 October 2031'
b set Arrival=2032-12-31 Address=Quay; page 'shown(wheels) + line.value' '31 December 2032Quay'
b clear 'Date of birth'; page 'd.value + m.value + y.value + "."' .
