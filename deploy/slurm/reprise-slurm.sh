#!/usr/bin/env bash
# Usage: srun reprise-slurm COMMAND [ARGS]
#
# Runs one rank of a Slurm step with REPRISE_SERVER set to a daemon that it shares. The step's ranks
# on a node are dealt over the GPUs in CUDA_VISIBLE_DEVICES. The first to reach a GPU starts its
# daemon, with the flags in REPRISED_FLAGS, and the daemon goes with the last.
set -euo pipefail

fail() {
  echo "reprise-slurm: $1" >&2
  exit "$2"
}
[[ $# -gt 0 && $1 != -* ]] || fail "usage: srun reprise-slurm COMMAND [ARGS]" 2
[[ -n ${SLURM_JOB_ID:-} ]] || fail "SLURM_JOB_ID is not set: run this under srun" 2

bin=$(dirname "$(realpath "$0")")
read -ra flags <<<"${REPRISED_FLAGS:-}"
IFS=, read -ra gpus <<<"${CUDA_VISIBLE_DEVICES:-}"
gpu=
((${#gpus[@]} == 0)) || gpu=${gpus[${SLURM_LOCALID:-0} % ${#gpus[@]}]}
# Tasks that Slurm confines to different GPUs each call their own number 0.
if [[ $gpu =~ ^[0-9]+$ ]] && uuid=$(nvidia-smi --id="$gpu" --query-gpu=uuid --format=csv,noheader 2>/dev/null); then
  gpu=$uuid
fi

# Not TMPDIR, which may be shared between nodes or too long for a socket.
folder=/tmp/reprise-$UID-job$SLURM_JOB_ID
mkdir -m 700 "$folder" 2>/dev/null || [[ -d $folder && -O $folder && ! -L $folder ]] ||
  fail "$folder is not a folder of this user" 1
stem=$folder/${SLURM_STEP_ID:-batch}-${gpu//[^[:alnum:]]/-}
export REPRISE_SERVER=unix:$stem.sock

# Prints the processors to which Slurm has bound the step's tasks on this node, with commas between.
step_processors() {
  local entries entry digit bit
  IFS=, read -ra entries <<<"${SLURM_CPU_BIND_LIST:-}"
  for entry in "${entries[@]}"; do
    entry=${entry%\**} # without a count of repetitions
    case ${SLURM_CPU_BIND_TYPE:-} in
    *map_cpu*) echo $((entry)) ;;
    *mask_cpu*)
      entry=${entry#0[xX]}
      for ((bit = 0; bit < 4 * ${#entry}; ++bit)); do
        digit=${entry:${#entry}-1-bit/4:1}
        ((!(16#$digit >> bit % 4 & 1))) || echo $bit
      done
      ;;
    esac
  done | sort -nu | paste -sd,
}

# Every rank holds a shared lock. The exclusive one is granted once all have gone, which ends the
# daemon's input and so the daemon. It is held until then, so a late rank waits, and starts another.
serve() {
  exec {using}>&- {starting}>&- {alone}>"$stem.ranks"
  [[ -z $gpu ]] || export CUDA_VISIBLE_DEVICES=$gpu
  local processors self=$BASHPID
  processors=$(step_processors)
  [[ -z $processors ]] || taskset --cpu-list --pid "$processors" "$self" >/dev/null ||
    echo "reprise-slurm: the daemon stays on the processors of one rank" >&2
  # This shell stays as its parent, since a private daemon also ends with that.
  "$bin/reprised" --private --listen "$REPRISE_SERVER" "${flags[@]}" < <(flock --exclusive "$alone") ||
    fail "the daemon exited with status $?" 1
}

exec {using}>"$stem.ranks" {starting}>"$stem.start"
flock --shared "$using"
flock --exclusive "$starting"
if ! "$bin/reprise" status >/dev/null 2>&1; then
  { read -r _ < <(serve); } || fail "the daemon did not start" 1
fi
exec {starting}>&-
exec "$@"
