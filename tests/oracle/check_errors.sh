#!/usr/bin/env bash
# Checks what oracle-replay says about a difference and about bad input.
# Usage: check_errors.sh PATH_OF_ORACLE_REPLAY [EMULATOR...]
set -euo pipefail

replay=("${@:2}" "$(realpath "$1")")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# expect_of_files STATUS OUTPUT FILE...
expect_of_files() {
  local status=0 output
  output=$("${replay[@]}" "${@:3}" 2>&1) || status=$?
  if [[ $status != "$1" || $output != "$(printf '%b' "$2")" ]]; then
    printf 'expected status %s and:\n%b\nbut got status %s and:\n%s\n' "$1" "$2" "$status" "$output"
    exit 1
  fi
}

# expect STATUS OUTPUT SCRIPT
expect() {
  printf '%b' "$3" >a.case
  expect_of_files "$1" "$2" a.case
}

dead_referent='new r0 1 8\nweak r0 2 r0 -\ngc\nget r1 r0\n'
expect 0 '1 case matches' "$dead_referent= -"
expect 0 '1 case matches' '# CRLF\r\n\r\nnew r0 1 8\r\ncleaned\r\n= []\r\n'
expect 1 'a.case:5: the output differs\n  expected: 1\n  actual:   -' "$dead_referent= 1\n"
TENURE_OPTIONS=-XX:+DisableExplicitGC expect 0 '1 case matches' "$dead_referent= 1\n"

expect 2 "a.case:2: unknown operation 'gcc'" 'gc\ngcc\n'
expect 2 "a.case:1: the number of operands of 'new' is 3, not 2" 'new r0 1\n'
expect 2 "a.case:1: 'r10' is not a register, r0 to r9" 'drop r10\n'
expect 2 "a.case:1: '-' is not a register, r0 to r9" 'drop -\n'
expect 2 "a.case:1: '8k' is not a size, 0 to 1048576" 'new r0 1 8k\n'
expect 2 'a.case:2: the ID 1 is already taken' 'new r0 1 0\nsoft r0 1 - -\n'
expect 2 "a.case:1: this operation needs a '= ' line after it" 'graph\n'
expect 2 'a.case:2: this output does not follow an operation that has one' 'gc\n= []\n'
expect 2 'a.case:1: r3 is null' 'store r3 0 -\n'
expect 2 'a.case:2: r0 does not hold a reference' 'new r0 1 0\nclear r0\n'
expect 2 'a.case:1: there is no action 7' 'clean 7\n'

expect_of_files 2 'missing.case: cannot read: No such file or directory' missing.case
expect_of_files 2 '.: cannot read: Is a directory' .
expect_of_files 2 'usage: oracle-replay [--concurrent] FILE...'
