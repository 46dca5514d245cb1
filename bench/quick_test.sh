#!/usr/bin/env bash
# Usage: quick_test.sh BENCH. Runs every group at tiny sizes, which fails if an answer is wrong.
set -euo pipefail
bench=$1 table=$TEST_TMPDIR/table.md chart=$TEST_TMPDIR/chart.svg
export REPRISE_CACHE_DIR=$TEST_TMPDIR/cache

"$bench" --quick --backend=cpu --python=no-such-python "--chart=$chart" | tee "$table"

has() { grep -qE "$2" "$1" || { echo "$1 lacks $2" >&2; exit 1; }; }
has "$table" '^\| heat.* \| cuda \|.* ≥ 0.7: not measured .* needs a GPU'
has "$table" '^\| heat.* \| cpu \| [0-9.e-]+ GB/s \| memcpy'
has "$table" '\| SciPy \|.* ≤ 0.5: not measured .* needs no-such-python'
for kernels in 4 50; do
  has "$table" "^\| a loop of $kernels small .* \| cuda \|.* ≤ 1.15: not measured .* needs a GPU"
done
# The one figure that does not depend on the clock.
has "$table" '^\| scratch memory .* f32 \| cpu .* < 3: met'
has "$chart" '>Eigen</text>'
