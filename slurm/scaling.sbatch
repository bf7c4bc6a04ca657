#!/usr/bin/env bash
# Times rewrite and merge on 1, 2, 4, ... ranks up to the allocation, and writes the figures as CSV:
#   sbatch --ntasks=256 slurm/scaling.sbatch SHARED_DIRECTORY scaling.csv
#
#   USERS           The table's size for strong scaling, the same at every rank count.
#   USERS_PER_RANK  Its size for weak scaling.
#SBATCH --job-name=zipper-scaling
#SBATCH --ntasks=4
#SBATCH --time=04:00:00
#SBATCH --exclusive
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail
export LC_NUMERIC=C

if [ $# != 2 ]; then
  echo "usage: sbatch scaling.sbatch SHARED_DIRECTORY OUTPUT.csv" >&2
  exit 2
fi
zipper=${ZIPPER:-zipper} work=$1/zipper-scaling-$SLURM_JOB_ID output=$2
trap 'rm -rf "$work"' EXIT
rm -rf "$work"
mkdir -p "$work"

# prepare USERS: a flat table, the same as a table directory, and the next day's delta.
prepare() {
  rm -rf "$work/table"
  "$zipper" generate history --users "$1" -o "$work/old.h5"
  "$zipper" generate delta --users "$1" --day 1 -o "$work/delta.csv"
  "$zipper" import "$work/table" "$work/old.h5" --key id
}

# timed LABEL RANKS COMMAND...: one row of figures. The time includes starting the ranks.
timed() {
  local start=$EPOCHREALTIME
  "$zipper" "${@:3}" -n "$2" --date 2020-06-15
  awk -v row="$1,$3,$2" -v from="$start" -v to="$EPOCHREALTIME" \
    'BEGIN { printf "%s,%.3f\n", row, to - from }' >>"$work/figures.csv"
}

# measure LABEL RANKS
measure() {
  timed "$1" "$2" rewrite "$work/old.h5" "$work/delta.csv" --key id -o "$work/new.h5"
  timed "$1" "$2" merge "$work/table" "$work/delta.csv"
  rm "$work/new.h5"
  "$zipper" restore "$work/table" 1
}

counts=()
for ((ranks = 1; ranks < SLURM_NTASKS; ranks *= 2)); do counts+=("$ranks"); done
counts+=("$SLURM_NTASKS")

echo "scaling,users,command,ranks,seconds" >"$work/figures.csv"
users=${USERS:-100000000}
prepare "$users"
for ranks in "${counts[@]}"; do measure "strong,$users" "$ranks"; done
for ranks in "${counts[@]}"; do
  users=$((${USERS_PER_RANK:-5000000} * ranks))
  prepare "$users"
  measure "weak,$users" "$ranks"
done
mv "$work/figures.csv" "$output"
