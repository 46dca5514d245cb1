#!/usr/bin/env bash
# Usage: tests/fuzz/run.sh language|description|python|files SECONDS DIR [LIBFUZZER FLAGS]
#
# Coverage-guided fuzzing of one target of targets.h, with ASan and UBSan. DIR keeps the corpus
# between runs, and gets the input of a finding. Copy that into the target's folder of seeds, which
# corpus_test replays. Needs libFuzzer: Debian's packages clang and libclang-rt-dev.
set -euo pipefail
target=${1:?a target} seconds=${2:?a time} folder=$(realpath -m "${3:?a folder}")
cd "$(dirname "$0")/../.."

./dev bazel build //tests/fuzz:fuzzer --config=asan \
  --per_file_copt='^//server/compiler,^//client@-fsanitize-coverage=trace-pc,-fsanitize-coverage=trace-cmp' \
  --linkopt=-Wl,--wrap=__sanitizer_cov_trace_pc \
  --linkopt="$(clang -print-file-name=libclang_rt.fuzzer-x86_64.a)"

mkdir -p "$folder/$target"
[[ $target != description ]] || cp examples/*.txtpb "$folder/$target"
REPRISE_FUZZ_TARGET=$target UBSAN_OPTIONS=halt_on_error=1:print_stacktrace=1 exec bazel-bin/tests/fuzz/fuzzer \
  -max_total_time="$seconds" -max_len=4096 -timeout=60 -print_final_stats=1 \
  -dict="tests/fuzz/$target.dict" -artifact_prefix="$folder/$target-" "${@:4}" \
  "$folder/$target" "tests/fuzz/$target"
