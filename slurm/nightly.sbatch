#!/usr/bin/env bash
# Merges every date that the table lacks, from its first batch or its import to yesterday:
#   sbatch slurm/nightly.sbatch users 'origin/user_info/{date}' [OPTIONS OF zipper merge]
#
#   FROM, THROUGH  Another first or last date.
#   READY          The file that marks an input directory as complete; _SUCCESS by default, empty for none.
#
# The table is the only record of progress, so the job may be requeued, pre-empted or run twice. A date that
# is absent or refused fails the job, but holds up no later one: the order of merges does not matter.
#SBATCH --job-name=zipper-nightly
#SBATCH --ntasks=4
#SBATCH --time=04:00:00
#SBATCH --dependency=singleton
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR1@300
set -euo pipefail

if [ $# -lt 2 ] || [[ $2 != *'{date}'* ]]; then
  echo "usage: sbatch nightly.sbatch TABLE INPUT [OPTION...], with {date} in INPUT" >&2
  exit 2
fi
zipper=${ZIPPER:-zipper} table=$1 pattern=$2 ready=${READY-_SUCCESS}
shift 2

# Bash runs this once the current merge has ended. The dates that remain get a fresh time limit.
trap 'scontrol requeue "$SLURM_JOB_ID"; exit 1' USR1

batches=$("$zipper" log "$table" | awk '$2 ~ /^(import|delta|snapshot)$/ { print $1, $2 }')
first=$(awk 'NR == 1 || $2 == "import" { date = $1 } END { print date }' <<<"$batches")
first=$(date -u -I -d "${FROM:-${first:?the table has no batch: set FROM}}")
last=$(date -I -d "${THROUGH:-yesterday}")

status=0
for ((day = 0; ; day++)); do
  date=$(date -u -I -d "$first + $day days")
  [[ $date > $last ]] && break
  # A flat table may hold only part of its last day, so an import does not stand for that day's batch.
  grep -qE "^$date (delta|snapshot)" <<<"$batches" && continue
  input=${pattern//'{date}'/$date}
  if [ -f "$input" ] || { [ -d "$input" ] && [ -e "$input/$ready" ]; }; then
    "$zipper" merge "$table" "$input" --date "$date" "$@" || status=$?
  elif ! grep -q "^$date import" <<<"$batches"; then
    echo "$date is not merged: $input is absent${ready:+, or lacks $ready}" >&2
    status=3
  fi
done
exit $status
