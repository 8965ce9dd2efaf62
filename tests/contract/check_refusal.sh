#!/usr/bin/env bash
# Passes if a compiler gives one error, in a few lines that have these words.
# Usage: check_refusal.sh WORDS MOST_LINES COMMAND...
set -euo pipefail

words=$1 most_lines=$2
shift 2

if output=$(LC_ALL=C "$@" 2>&1); then
  echo "It compiled."
  exit 1
fi
echo "$output"
grep -qF -- "$words" <<<"$output"
(($(grep -c 'error: ' <<<"$output") == 1 && $(wc -l <<<"$output") <= most_lines))
