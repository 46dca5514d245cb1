#!/usr/bin/env bash
# Usage: suite.sh PROGRAM FOLDER FILTER JOBS TEST_SECONDS RANDOM_SECONDS ALL_SECONDS
# Runs each test of a GoogleTest program in a process of its own, so that a crash or a hang costs
# that test alone. JOBS shards take the next test as they come free. The random programs are slow,
# and have a limit of their own.
#
# FOLDER/results.tsv gains a line as each test ends. FOLDER also has the log of each test that is
# under way or has not passed.
set -euo pipefail
export program=$1 folder=$2 test_seconds=$5 random_seconds=$6 deadline=$(($(date +%s) + $7))
export random=RandomTest.
filter=$3 jobs=$4
limit=$(dirname "$0")/limit.sh
export limit
unset "${!GTEST_@}" TEST_TMPDIR

run_test() {
  local log=$folder/${1//\//-}.log left=$((deadline - $(date +%s))) status=0 verdict=FAILED
  local seconds=$test_seconds
  if [[ $1 == *"$random"* ]]; then seconds=$random_seconds; fi
  if ((left <= 0)); then
    verdict='NOT RUN'
  else
    "$limit" $((left < seconds ? left : seconds)) "$program" "--gtest_filter=$1" \
      >"$log" 2>&1 || status=$?
    if ((status == 124)); then
      verdict='TIMED OUT'
    elif ((status == 0)) && grep -qF '[  PASSED  ] 1 test' "$log"; then
      verdict=passed
      rm "$log"
    elif ((status == 0)) && grep -qF '[  SKIPPED ] 1 test' "$log"; then
      # Every test applies to a GPU.
      if [[ $REPRISE_TEST_BACKEND == cuda ]]; then verdict=SKIPPED; else verdict=skipped; fi
    fi
  fi
  printf '%s\t%s\t%s s\n' "$verdict" "$1" "$SECONDS" >>"$folder/results.tsv"
  [[ $verdict == [ps]* ]] || echo "$verdict: $1"
}
export -f run_test

mkdir -p "$folder"
rm -f "$folder"/*.log
: >"$folder/results.tsv"
tests=$("$limit" "$random_seconds" "$program" --gtest_list_tests "--gtest_filter=$filter" |
  awk '/^[^ ]+\.( |$)/ {suite = $1} /^  / && suite $1 !~ /(^|[.\/])DISABLED_/ {print suite $1}')
[[ -n $tests ]] || { echo "No test matches $filter."; exit 1; }
# A fault that hangs one family must not hide the others. So the families take turns, and the random
# programs, which start first, get only half of the shards until every other test has started.
tests=$(awk -F. -v random="$random" -v half=$((jobs / 2)) '
  { turn = ++count[$1] }
  index($0, random) { turn = turn <= half ? 0 : 1000000 }
  { print turn, $0 }' <<<"$tests" | sort -s -n -k1,1 | cut -d' ' -f2)

# shellcheck disable=SC2016  # It is for the inner shell.
xargs -d '\n' -n 1 -P "$jobs" bash -c 'run_test "$1"' - <<<"$tests"
cut -f1 "$folder/results.tsv" | sort | uniq -c
! grep -qvE '^(passed|skipped)' "$folder/results.tsv"
