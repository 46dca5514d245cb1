#!/usr/bin/env bash
# Solves a Poisson problem through the CLI and a private daemon. Run it as `./dev demo`.
set -euo pipefail
side=${1:-500}
unset REPRISE_SERVER
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

echo "Poisson's equation on a $side by $side grid: $((side * side)) unknowns."
# The lower triangle of the five-point stencil.
awk -v side="$side" 'BEGIN {
  n = side * side
  print "%%MatrixMarket matrix coordinate real symmetric"
  printf "%d %d %d\n", n, n, 3 * n - 2 * side
  for (i = 1; i <= n; ++i) {
    if (i > side) printf "%d %d -1\n", i, i - side
    if ((i - 1) % side > 0) printf "%d %d -1\n", i, i - 1
    printf "%d %d 4\n", i, i
  }
}' >"$folder/poisson.mtx"

echo '$ reprise run examples/cg.txtpb --in A=poisson.mtx --set b=1 --out x=x.npy'
"$REPRISE_CLI" run examples/cg.txtpb --in "A=$folder/poisson.mtx" --set b=1 --out "x=$folder/x.npy" --progress
