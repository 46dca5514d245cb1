#!/usr/bin/env bash
# Usage: run_test.sh MIXED_SUITE. Tries the bundle's scripts on stand-ins for its programs.
set -euo pipefail
bundle="$TEST_TMPDIR/a bundle"
install -D -t "$bundle" deploy/gpu_node/run.sh
install -D -t "$bundle/share" deploy/gpu_node/{limit,suite}.sh
mkdir "$bundle/bin" "$TEST_TMPDIR/tmp"
ln -s "$(realpath "$1")" "$bundle/bin/suite"
install /dev/stdin "$bundle/bin/reprise" <<'END'
#!/bin/sh
echo "sick: $*"
exit 1
END
install /dev/stdin "$bundle/bin/bench" <<'END'
#!/bin/sh
case $* in
  --list) printf 'stuck\nfine\n' ;;
  *--rows=stuck*) exec sleep 600 ;;
  *) echo "cache $XDG_CACHE_HOME" >&2 && echo "table $*" ;;
esac
END
cd "$TEST_TMPDIR"
export STRAY_PID=$PWD/stray TMPDIR=$PWD/tmp XDG_CACHE_HOME=$PWD/cache

fail() { echo "line ${BASH_LINENO[-2]}: $1" >&2; cat out err >&2; exit 1; }
has() { grep -qP -- "$2" "$1" || fail "$1 lacks $2"; }
# run STATUS ARGUMENT...
run() {
  local status=0
  "$bundle/run.sh" "${@:2}" >out 2>err || status=$?
  ((status == $1)) || fail "exit status $status"
}
nothing_is_left() {
  ! grep -qsv ') Z' "/proc/$(<stray)/stat" && [[ -z $(ls -A tmp) ]]
}
eventually() {
  for _ in {1..600}; do "$@" && return; sleep 0.1; done
  fail "never: $*"
}

run 0 --list
[[ $(xargs <out) == 'smoke suite/while suite/resident suite/host benchmarks/stuck benchmarks/fine' ]] ||
  fail "other parts"
for mistake in suite/while suit benchmarks/none --jobs=0 --test-limit=1m --results= --timeout=soon --quick; do
  run 2 cpu smoke "$mistake"
done
run 2 cpu suite --timeout=2m
[[ ! -e reprise-results ]] || fail "a part ran"

# No failure hides a later test or part.
run 1 cpu smoke suite/resident benchmarks/fine --test-limit=5 --timeout=2m --quick
results=reprise-results/cpu tests=reprise-results/cpu/suite/resident
has $results/smoke.txt '^sick: doctor --backend=cpu --timeout=120s --json-file=/.*/cpu/smoke.json$'
for line in 'FAILED\tBad.Crashes' 'FAILED\tBad.ExitsEarly' 'FAILED\tBad.Fails' 'TIMED OUT\tBad.Hangs' \
  'skipped\tGood.Skips' 'passed\tGood/Numbered.Passes/0' 'passed\tGood/Numbered.Passes/1'; do
  has $tests/results.tsv "^$line\t"
done
has $tests/Bad.Fails.log 'the cause'
has $results/benchmarks/fine.md '^table .*--rows=fine --quick$'
has $results/benchmarks/fine.log "^cache $(realpath cache)/reprise-bundle$"
cmp out $results/benchmarks/fine.md
[[ $(cut -f1,2 $results/summary.tsv | xargs) == 'FAILED smoke FAILED suite/resident passed benchmarks/fine' ]] ||
  fail "another summary"
eventually nothing_is_left

# A skipped test fails only on a GPU, and no test at all is no success.
run 0 cpu suite/resident '--filter=Good*'
run 1 cuda suite/resident '--filter=Good*'
has err '^SKIPPED: Good.Skips$'
run 1 cpu suite/resident --filter=None

# Neither a hang nor a family of them takes all of a part's time.
RANDOM_TESTS_HANG=1 run 1 cpu smoke suite/resident '--filter=Seeds*:Bad.Hangs:Good*' --jobs=2 --part-limit=12
has $results/smoke.txt ' --timeout=12s '
for line in 'TIMED OUT\tSeeds/RandomTest.MayHang/0' 'TIMED OUT\tBad.Hangs' 'skipped\tGood.Skips' \
  'passed\tGood/Numbered.Passes/0' 'passed\tGood/Numbered.Passes/1'; do
  has $tests/results.tsv "^$line\t"
done

# A part ends at its limit, and names what it has not run.
run 1 cpu suite/resident benchmarks '--filter=Bad.Hangs:Good.Skips' --jobs=1 --part-limit=3 --test-limit=9
has $tests/results.tsv '^NOT RUN\tGood.Skips\t'
has $results/benchmarks/stuck.log 'Ended at its limit of 3 s'
has err '^FAILED on cpu: suite/resident benchmarks/stuck$'

# Ctrl-C keeps the results so far, and starts no further part.
rm -r stray $results
set -m
"$bundle/run.sh" cpu suite/resident benchmarks/fine --jobs=1 >out 2>err &
eventually test -s stray
kill -INT -- -$!
wait $! && fail "it succeeded"
has $tests/results.tsv '^FAILED\tBad.Fails\t'
[[ ! -e $results/benchmarks ]] || fail "it went on"
eventually nothing_is_left
