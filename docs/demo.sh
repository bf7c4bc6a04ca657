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

# App logs and orders, some late and some repeated. The details come before their orders.
for kind in logs.jsonl orders.csv details.csv provinces.csv; do
  show zipper generate "${kind%.*}" --users 200000 --days 2 -o "$kind"
done
show zipper dau visits logs.jsonl --job jobs/dau.toml -n 3
show zipper orders sales --details details.csv --job jobs/order_wide.toml -n 2
show zipper orders sales --orders orders.csv --job jobs/order_wide.toml -n 2
show zipper export visits --on 2020-06-15 --count-by hr
show zipper export sales --dim users=users --on 2020-06-15 --count-by user_gender --sum split_total_amount

printf '\nThe table, its inputs and users.h5 are in %s\n' "$PWD"
