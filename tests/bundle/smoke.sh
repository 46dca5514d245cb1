#!/usr/bin/env bash
# Makes the bundle, unpacks it elsewhere, and runs its smoke part on the CPU with the system's c++.
# One test and one tiny benchmark show that its other programs find their libraries too.
set -euo pipefail
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$(dirname "$0")/../../dev" bundle "$scratch/made"
mkdir "$scratch/a node"
cd "$scratch/a node"
tar -xzf ../made/reprise-bundle.tar.gz
env -i PATH=/usr/bin:/bin "HOME=$PWD" reprise-bundle/run.sh cpu smoke suite/auto benchmarks/bratu \
  '--filter=ImplicitHeat*' --quick
