#!/usr/bin/env bash
# A first look at zipper. Run it in an empty directory that has `jobs`, with zipper on the PATH.
set -euo pipefail

show() {
  printf '\n$ %s\n' "$*"
  "$@"
}

job=(--job jobs/user_info.toml)

show zipper generate users --users 200000 -o users.csv
show zipper init users users.csv --date 2020-06-14 "${job[@]}" -n 3
for day in 1 2 3; do
  show zipper generate delta --users 200000 --day $day --changed 0.6 -o day$day.csv
done
# The second day comes last, and the history is the same as if it had been on time.
show zipper merge users day1.csv --date 2020-06-15 "${job[@]}" -n 2 --stats
show zipper merge users day3.csv --date 2020-06-17 "${job[@]}" -n 2 --stats
show zipper merge users day2.csv --date 2020-06-16 "${job[@]}" -n 2 --stats

show zipper history users 42
show zipper export users --as-of 2020-06-15 --columns id,name,nick_name,user_level,start_date,end_date \
  --sort -o slice.csv -n 2
show head -n 6 slice.csv
show zipper export users -o users.h5 -n 3

printf '\nThe table, its inputs and users.h5 are in %s\n' "$PWD"
