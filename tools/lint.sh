#!/usr/bin/env bash
# Usage: lint.sh lint|format [FILES]. Run it through ./dev, which provides the tools.
set -euo pipefail
mode=$1
shift
if [[ $# -gt 0 ]]; then files=$(git ls-files -co --exclude-standard --error-unmatch -- "$@"); else files=$(git ls-files); fi

# each PATTERN COMMAND...: runs the command on the files that match, if there are any.
each() { { grep -E "$1" <<<"$files" || true; } | xargs -r "${@:2}"; }

cxx='\.(c|cc|h|hpp|cu|cuh)$'
starlark='(^|/|\.)(BUILD|WORKSPACE|bzl)$'
if [[ $mode == format ]]; then
  each "$cxx" clang-format -i
  each "$starlark" buildifier
  each '\.proto$' -n1 buf format -w
  each '\.pyi?$' ruff format -q --no-cache
  exit
fi

each "$cxx" clang-format --dry-run -Werror
# Bazel 7 has cc_common and CcInfo built in.
each "$starlark" buildifier -mode=check -lint=warn -warnings=-native-cc-common,-native-cc-info
buf lint
buf format --diff --exit-code
each '\.sh$|^dev$|^\.ci/run$' shellcheck
each '\.pyi?$' ruff check -q --no-cache
each '\.pyi?$' ruff format -q --check --no-cache
each '^(tools|tests/package)/.*\.py$|^bench/peers\.py$' mypy --strict --cache-dir=/dev/null
each '^(client/python|bench/jobs)/.*\.py$|^library/[^/]*\.pyi?$|^bench/programs\.py$' env MYPYPATH=client/python:library:bench/jobs mypy --strict --cache-dir=/dev/null
# Clang checks the annotations of Abseil's locks. It cannot see who holds one of the standard library's.
each "$cxx" awk '/std::[a-z_]*mutex/ { print FILENAME ":" FNR ": use absl::Mutex"; found = 1 } END { exit found }'
each '\.(cc|h|hpp)$' python -B tools/standalone.py
each '\.(c|cc)$' python -B tools/tidy.py
