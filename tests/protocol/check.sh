#!/usr/bin/env bash
# Checks door.pml exhaustively. With the name of a step, takes that out and requires the check to fail.
# Usage: check.sh THREADS [WITHOUT_STEP], where THREADS leaves out the collector
set -euo pipefail

model=$(realpath "$(dirname "$0")/door.pml")
threads=$1 step=${2:-}
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

spin -DTHREADS="$threads" ${step:+"-D$step"} -a "$model"
cc -O2 -w -DSAFETY -DNOREDUCE -DSC -DCOLLAPSE -o pan pan.c # SC keeps the deep end of the search on disk
./pan -w25 -m100000 | tee report

if [[ -n $step ]]; then
  grep -q 'assertion violated' report
else
  grep -q 'errors: 0' report && ! grep -q 'Search not completed' report
fi
