#!/usr/bin/env bash
# Merges one batch on the ranks of the allocation. It takes the arguments of `zipper merge`:
#   sbatch --ntasks=16 slurm/merge.sbatch users delta/ --date 2020-06-15
# A requeued job either commits the batch or finds it committed.
#SBATCH --job-name=zipper-merge
#SBATCH --ntasks=4
#SBATCH --time=01:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

exec "${ZIPPER:-zipper}" merge "$@"
