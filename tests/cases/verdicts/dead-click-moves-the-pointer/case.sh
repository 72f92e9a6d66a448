# What the pointer shows or hides on its way is no effect of a click. A menu that it opens is.
. "$LIB"
b "$URL"
for row in Gone Hidden Faded Scripted; do
  b hover "$row notes"; b click Numbering; has '^unchanged'
  b click "Sync $row"; has '^unchanged'
  b click Grid; has '^unchanged'
done
b hover 'Gone notes'; b click Rulers; has '^changed'
b click Star --in 'Faded notes'; has '^changed'; has pressed
b click Products; has '^changed'; has Kettles
