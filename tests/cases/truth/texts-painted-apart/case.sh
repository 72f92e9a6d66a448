# Numbers that are painted apart stay apart, those that touch stay whole, and a twin for screen readers is said once.
. "$LIB"
for command in "$URL" read; do
  b "$command"
  lacks '1112|2122|3132|4142|5152|61%-62|7172|8182|9192|9394|1314'; has '^Whole (1000|\*\*1\*\*000) and 2\.50$'
  has '^Due 3 May$'; has '^Stars 4.5 out of 5$'; has '^Score 5 out of 5$'
done
b extract; lacks 3132
b extract --in table; has '^13 14,7$'
