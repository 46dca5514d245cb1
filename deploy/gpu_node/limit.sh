#!/usr/bin/env bash
# Usage: limit.sh SECONDS COMMAND...
# Runs a command, and leaves none of its processes or temporary files behind, however it ends.
# The exit status is the command's, or 124 if it ran out of time.
set -uo pipefail

# Daemons and compilers have process groups of their own, but stay in the Unix session.
# shellcheck disable=SC2329  # The trap calls it.
clean_up() {
  local file stat session
  for file in /proc/[0-9]*/stat; do
    read -r stat <"$file" || continue
    read -r _ _ _ session _ <<<"${stat##*) }"
    if [[ $session == "$leader" ]]; then kill -KILL "${stat%% *}"; fi
  done 2>/dev/null
  rm -rf "$folder"
}

folder=$(mktemp -d) || exit
TMPDIR=$folder setsid timeout --foreground --kill-after=5 "$@" &
leader=$!
trap clean_up EXIT
trap 'exit 130' INT TERM HUP
wait "$leader"
status=$?
if ((status == 124 || (status == 137 && SECONDS >= $1))); then
  echo "Ended at its limit of $1 s." >&2
  exit 124
fi
exit "$status"
