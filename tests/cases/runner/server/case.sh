#!/usr/bin/env bash
# Uses all that the runner gives a case.
# Right: a slow reply is waited for, a header is sent, and the folder is served on both ports.
# shellcheck source=tests/cases/lib.sh
. "$LIB"
b "${URL}echo" --header 'X-Token: dummy'; has 'X-Token: dummy'
b "$URL"; b click "$(uid Track)"; has "$(<"$CASE/parcel note.txt")"
page 'performance.getEntriesByType("resource").some((entry) => entry.duration >= 400)' true
b "$OTHER_URL"; has Track; lacks delivery
page "location.href === '$URL'" false
