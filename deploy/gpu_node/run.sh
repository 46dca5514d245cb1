#!/usr/bin/env bash
# Tries this bundle on this machine, part by part.
set -euo pipefail
bundle=$(dirname "$(realpath "$0")")

usage() {
  cat <<END
usage: $0 [cuda|cpu] [PART]... [--FLAG=VALUE]...

  cuda        the default. Needs an NVIDIA driver, and libnvrtc.so.13 in /usr/local/cuda/lib64 or
              where the loader looks
  cpu         needs no GPU, but GCC or Clang (REPRISE_CXX, else c++)

  smoke       reprise doctor
  suite       the end-to-end suite; suite/MODE for one loop mode
  benchmarks  the benchmarks; benchmarks/GROUP for one group
              With no part, all run.

  --list                print the parts, and run nothing
  --results=DIR         default: reprise-results
  --cache=DIR           of compiled code; default: ~/.cache/reprise-bundle
  --jobs=N              tests at once; default: half the processors, from 2 to 8
  --filter=PATTERN      only these tests, as for --gtest_filter
  --part-limit=SECONDS  of each part; default: 480, and more on under 16 processors
  --test-limit=SECONDS  of each test; default: 360, but a quarter of the part's at most, except for
                        the random programs
  --timeout=TIME        of the doctor, such as 120s or 2m; default: the part's
Other flags, such as --python=PROGRAM, go to the benchmarks.
END
}

refuse() {
  echo "$1; see --help" >&2
  exit 2
}

processors=$(nproc)
backend=cuda wanted=() bench_flags=() list=false filter='*'
results=reprise-results cache=${XDG_CACHE_HOME:-${HOME:-.}/.cache}/reprise-bundle
jobs=$((processors < 4 ? 2 : processors > 16 ? 8 : processors / 2))
test_limit='' timeout='' part_limit=$((processors < 16 ? 480 * 16 / processors : 480))
for argument in "$@"; do
  value=${argument#*=}
  case $argument in
    --jobs=* | --test-limit=* | --part-limit=*)
      [[ $value =~ ^[1-9][0-9]{0,8}$ ]] || refuse "${argument%%=*} needs a whole number above 0" ;;&
    --*=) refuse "${argument%=} needs a value" ;;
    cuda | cpu) backend=$argument ;;
    -h | --help) usage; exit ;;
    --list) list=true ;;
    --results=*) results=$value ;;
    --cache=*) cache=$value ;;
    --jobs=*) jobs=$value ;;
    --filter=*) filter=$value ;;
    --test-limit=*) test_limit=$value ;;
    --part-limit=*) part_limit=$value ;;
    --timeout=*)
      [[ $value =~ ^([1-9][0-9]{0,6})(s?|m)$ ]] || refuse "--timeout needs a time such as 120s or 2m"
      timeout=${BASH_REMATCH[1]}
      if [[ $value == *m ]]; then timeout=$((timeout * 60)); fi ;;
    --rows=*) rows=$argument ;;
    --*) bench_flags+=("$argument") ;;
    *) wanted+=("$argument") ;;
  esac
done

# Prints the parts that a word stands for.
expand() {
  local all=(smoke suite/auto suite/resident) groups group part found=false
  if [[ $backend == cuda ]]; then all=(smoke suite/while suite/resident suite/host); fi
  if [[ $1 == benchmarks* ]]; then
    # If the program cannot even list its groups, this one part fails with its message.
    groups=$("$bundle/bin/bench" --list ${rows+"$rows"} 2>/dev/null) || groups=all
    for group in $groups; do all+=("benchmarks/$group"); done
  fi
  for part in "${all[@]}"; do
    if [[ $part == "$1" || $part == "$1"/* ]]; then echo "$part" && found=true; fi
  done
  $found || refuse "on $backend there is no part \"$1\""
}

((${#wanted[@]} > 0)) || wanted=(smoke suite benchmarks)
parts=$(for word in "${wanted[@]}"; do expand "$word" || exit; done)
[[ -z $timeout || $parts == *smoke* ]] || refuse "--timeout is for smoke; other parts have --part-limit"
for flag in "${bench_flags[@]}" ${rows+"$rows"}; do
  [[ $parts == *benchmarks* ]] || refuse "none of these parts takes $flag"
done
if $list; then echo "$parts" && exit; fi

mkdir -p -- "$results/$backend" "$cache"
results=$(realpath -- "$results/$backend") cache=$(realpath -- "$cache")
unset REPRISE_SERVER REPRISE_CACHE_DIR
export REPRISE_DAEMON=$bundle/bin/reprised XDG_CACHE_HOME=$cache XDG_STATE_HOME=$cache/state
export REPRISE_TEST_BACKEND=$backend REPRISE_TEST_DAEMON=$REPRISE_DAEMON
export REPRISE_TEST_CLI=$bundle/bin/reprise REPRISE_TEST_IMPLICIT_HEAT=$bundle/bin/implicit_heat
export REPRISE_TEST_EXAMPLES=$bundle/examples REPRISE_TEST_CACHE=$cache

limited() { "$bundle/share/limit.sh" "$part_limit" "$@"; }

# Each of these takes the stem of its files in the results.

# The doctor keeps its own time, and needs a moment more to report.
smoke() {
  local seconds=${timeout:-$part_limit}
  "$bundle/share/limit.sh" $((seconds + 10)) "$bundle/bin/reprise" doctor "--backend=$backend" \
    "--timeout=${seconds}s" "--json-file=$1.json" 2>&1 | tee "$1.txt" >&2
}

suite() {
  local quarter=$(((part_limit + 3) / 4))
  REPRISE_TEST_LOOP_MODE=${1##*/} "$bundle/share/suite.sh" "$bundle/bin/suite" "$1" "$filter" "$jobs" \
    "${test_limit:-$((quarter < 360 ? quarter : 360))}" "${test_limit:-360}" "$part_limit" >&2
}

# Standard output gets the Markdown, and nothing else in any part.
benchmarks() {
  local group=${1##*/} flags=("--rows=${1##*/}")
  if [[ $group == all ]]; then flags=(${rows+"$rows"}); fi
  if [[ $backend/$group == cuda/cg || $backend/$group == cpu/cpu_cg ]]; then flags+=("--chart=$1.svg"); fi
  { limited "$bundle/bin/bench" "--backend=$backend" "--examples=$bundle/examples" \
    "--peers=$bundle/share/peers.py" "${flags[@]}" "${bench_flags[@]}" 2>&3 | tee "$1.md" >&4; } \
    3>&1 | tee "$1.log" >&2
} 4>&1

trap 'exit 130' INT
failures=()
for part in $parts; do
  echo "==== $part, on $backend" >&2
  mkdir -p "$(dirname "$results/$part")"
  start=$SECONDS verdict=passed
  case $part in
    smoke) smoke "$results/$part" || verdict=FAILED ;;
    suite/*) suite "$results/$part" || verdict=FAILED ;;
    *) benchmarks "$results/$part" || verdict=FAILED ;;
  esac
  [[ $verdict == passed ]] || failures+=("$part")
  printf '%s\t%s\t%s s\t%s\n' "$verdict" "$part" $((SECONDS - start)) "$(date -u +%FT%TZ)" |
    tee -a "$results/summary.tsv" >&2
done

echo "The results are in $results." >&2
if ((${#failures[@]} > 0)); then
  echo "FAILED on $backend: ${failures[*]}" >&2
  exit 1
fi
echo "PASSED on $backend: ${wanted[*]}" >&2
