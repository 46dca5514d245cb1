#!/usr/bin/env bash
# Usage: run.sh [cuda|cpu] [suite|benchmarks]
# Tries this bundle on this machine: the end-to-end suite, then the benchmarks.
#
#   cuda  the default. Needs an NVIDIA driver, and libnvrtc.so.13 in /usr/local/cuda/lib64 or where
#         the loader looks.
#   cpu   needs no GPU, but a C++20 compiler (REPRISE_CXX, else c++). Benchmarks the small sizes.
set -euo pipefail
cd "$(dirname "$(realpath "$0")")"

backend=cuda parts=(suite benchmarks)
for argument in "$@"; do
  case $argument in
    cuda | cpu) backend=$argument ;;
    suite | benchmarks) parts=("$argument") ;;
    *) echo "usage: $0 [cuda|cpu] [suite|benchmarks]" >&2; exit 2 ;;
  esac
done

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
unset REPRISE_SERVER
export REPRISE_DAEMON=$PWD/bin/reprised XDG_CACHE_HOME=$scratch
export REPRISE_TEST_BACKEND=$backend REPRISE_TEST_DAEMON=$REPRISE_DAEMON
export REPRISE_TEST_CLI=$PWD/bin/reprise REPRISE_TEST_IMPLICIT_HEAT=$PWD/bin/implicit_heat
export REPRISE_TEST_EXAMPLES=$PWD/examples REPRISE_TEST_CACHE=$scratch

failures=()

# step NAME COMMAND...: runs the command, and goes on if it fails or, on a GPU, skips a test.
step() {
  echo "==== $1"
  if ! "${@:2}" 2>&1 | tee "$scratch/log"; then
    failures+=("$1")
  elif [[ $backend == cuda ]] && grep -qF '[  SKIPPED ]' "$scratch/log"; then
    failures+=("$1 (skipped tests)")
  fi
}

if [[ $backend == cuda ]]; then
  modes=(while host) sizes=() items=24
else
  modes=(auto) sizes=("--sides=32,128,256") items=18
fi

for part in "${parts[@]}"; do
  if [[ $part == suite ]]; then
    for mode in "${modes[@]}"; do
      step "suite, $backend, $mode mode" env "REPRISE_TEST_LOOP_MODE=$mode" bin/suite --gtest_brief=1
    done
  else
    step "cg_bench, $backend" bin/cg_bench "--backend=$backend" "${sizes[@]}"
    step "control_bench, $backend" bin/control_bench "--backend=$backend"
    step "primitives_bench, $backend" bin/primitives_bench "--backend=$backend" "--log2_items=$items"
  fi
done

if ((${#failures[@]} > 0)); then
  printf 'FAILED: %s\n' "${failures[@]}"
  exit 1
fi
echo "PASSED on $backend: ${parts[*]}"
