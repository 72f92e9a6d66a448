# The words are only a placeholder, an option that is not chosen and the inside of a closed section.
. "$LIB"
b "$URL"
for words in Shipped Refunded; do try wait "$words" --timeout 1s && fail "wait found $words"; done
b wait Draft
