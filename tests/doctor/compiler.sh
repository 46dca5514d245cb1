#!/usr/bin/env bash
# The compiler DOCTOR_TEST_CXX, but for one fault with the source of the doctor's `kernel` node:
#   DOCTOR_TEST_FAULT=hang   writes its pid to DOCTOR_TEST_PID, and never ends
#   DOCTOR_TEST_FAULT=wrong  makes code that subtracts where it should add
set -euo pipefail
source=$(cat)
if [[ $source == *'x[i] += i;'* ]]; then
  case ${DOCTOR_TEST_FAULT-} in
    hang) echo $$ >"$DOCTOR_TEST_PID" && exec sleep 600 ;;
    wrong) source=${source/'x[i] += i;'/'x[i] -= i;'} ;;
  esac
fi
exec "$DOCTOR_TEST_CXX" "$@" <<<"$source"
