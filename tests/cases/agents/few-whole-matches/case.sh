# A tab that is named by the query scores best. The two rows that have the same words are shown too.
. "$LIB"
b "$URL" awaiting pickup; has LN-4103; has LN-4108; lacks 'more match'
