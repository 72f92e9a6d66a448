# shellcheck shell=bash
# Sourced by a case. The checks look at $out, the output of the last `b` or `try`.
fail() { echo "FAIL: $*"; exit 1; }
try() { out=$("$B" "$@" 2>&1); local status=$?; printf '$ browse %s\n%s\n' "$*" "$out"; return $status; }
b() { try "$@" || fail "refused: $*"; }
not_kept() { try "$@" && fail "exit 0: $*"; has cave_value_not_kept; }
has() { grep -qiE -- "$1" <<<"$out" || fail "the output lacks /$1/"; }
lacks() { ! grep -qiE -- "$1" <<<"$out" || fail "the output has /$1/"; }
at_most() { ((${#out} <= $1)) || fail "${#out} characters, where $1 would do"; }
# page EXPRESSION VALUE: what the page really holds.
page() { local got; got=$("$B" eval "$1" 2>&1); [[ $got == "$2" ]] || fail "$1 is '$got', not '$2'"; }
# uid TEXT [N]: the first, or Nth, uid on the first line that has TEXT and a uid.
uid() { grep -F -- "$1" <<<"$out" | grep -m1 -E '\[[0-9]+\]' | grep -oE '\[[0-9]+\]' | sed -n "${2:-1}p" | tr -d '[]'; }
# states NAME: the states that --json gives the first control whose name has NAME.
states() {
  "$B" snapshot --full --json | python3 -c '
import json, sys
print(*next(e["states"] for e in json.load(sys.stdin)["elements"] if sys.argv[1].lower() in e["name"].lower()))' "$1" 2>/dev/null ||
    echo "no such control"
}
is_on() { states "$1" | grep -qwE 'checked|pressed|selected|current'; }
