# Text whose style keeps its white space keeps its indentation, in a view and in `read`.
. "$LIB"
for command in "$URL" read; do
  b "$command"
  has '^    image: nginx$'; has '^  - port$'; has '\| ?    return 5'
  for n in 1 2 3; do has "^    return $n$"; done
done
has '^    return four\(4\)$'; has '^    return 6$'; has 'It is \*\*prose\*\*'
[[ $out == *$'nginx\n\n  - port'* ]] || fail "the empty line is lost"
