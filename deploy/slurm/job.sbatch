#!/bin/bash
# Usage: sbatch job.sbatch PROGRAM [ARGS]. Eight ranks share each GPU.
#SBATCH --job-name=reprise
#SBATCH --nodes=2
#SBATCH --ntasks-per-node=32
#SBATCH --time=01:00:00
#SBATCH --gpus-per-node=4

export REPRISED_FLAGS=${REPRISED_FLAGS:---backend cuda}
srun reprise-slurm "$@"
