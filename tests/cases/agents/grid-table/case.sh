# One CSS grid, rows without a box, rows that are links, and list items: each is a table when it lines up under headers.
. "$LIB"
b "$URL"; has '^Washer\|\|40'; has 'link "South"\|\|3'
b extract Parts; has '^Part,Bin,Count$'; has '^Washer,,40$'; has '^Hex bolt,B2,7$'
b extract Tools; has '^Tool,Owner,Due$'; has '^Drill,,May$'
b extract Depots; has '^Depot,Town,Staff$'; has '^South,,3$'
b extract Vans; has '^Van,Driver,Load$'; has '^Green,,Tiles$'
b click 'link "South 3"'; page location.hash '#south'
