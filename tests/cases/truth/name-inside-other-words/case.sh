# A name is not found in the middle of a word, nor as a bold word or code in running text.
. "$LIB"
b "$URL"
for name in OK subscribe; do try click "$name" --timeout 1s && fail "$name was clicked"; has cave_target_not_found; done
page clicks 0; b hover OK; b click Ada; page clicks 1
b click roadmap; page clicks 2
