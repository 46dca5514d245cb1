#!/bin/bash
# Usage: sbatch requeue.sbatch CHECKPOINT GRAPH [FLAGS of `reprise run`]
#
# Runs for as many jobs as it takes. Two minutes before its time is up it saves the replay and
# requeues itself. If it is preempted, or its node fails, Slurm does the requeueing. With --sweep,
# put {value} in CHECKPOINT: the points that have ended are then not run again.
#SBATCH --job-name=reprise
#SBATCH --gpus=1
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@120

checkpoint=$1
shift
reprise run "$@" --checkpoint "$checkpoint" --resume "$checkpoint" --checkpoint-every 10m &
run=$!
late=
trap 'late=1; kill -TERM "$run"' USR1
# Slurm sends this to every process of the job. A second one would cost the checkpoint.
trap : TERM

# A signal ends a wait, too.
while kill -0 "$run" 2>/dev/null; do wait "$run"; done
wait "$run"
status=$?
if [[ -n $late && $status != 0 ]]; then scontrol requeue "$SLURM_JOB_ID"; fi
exit "$status"
