#!/usr/bin/env bash
# Rewrites a flat table on the ranks of the allocation. It takes the arguments of `zipper rewrite`:
#   sbatch --ntasks=64 slurm/rewrite.sbatch users.h5 delta/ --key id --date 2020-06-15 -o users.h5
# The output gets its name only when it is whole, so the job may be requeued even when it replaces its input.
#SBATCH --job-name=zipper-rewrite
#SBATCH --ntasks=4
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append

exec "${ZIPPER:-zipper}" rewrite "$@"
