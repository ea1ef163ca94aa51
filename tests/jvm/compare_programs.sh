#!/usr/bin/env bash
# usage: compare_programs.sh BUILD_FOLDER [PROGRAM...]
# Runs each program of programs/ on HotSpot and on our VM. Prints the table of docs/vm.md, and fails if any output differs.
set -euo pipefail
# shellcheck source=tests/jvm/real_software.sh
. "$(dirname "$0")/real_software.sh" programs "$1"
shift

"$jdk/bin/javac" -proc:none -cp 'lib/*' -d . "$sources"/*.java
rm -f key.p12
"$jdk/bin/keytool" -genkeypair -keyalg RSA -keystore key.p12 -storepass loopback -dname CN=localhost \
  -ext san=ip:127.0.0.1 2>/dev/null
[ $# -gt 0 ] || mapfile -t all < <(grep -l 'void main' "$sources"/*.java | xargs basename -s .java)

echo '| Program | CPU s | On HotSpot | Ratio | Elapsed s | On HotSpot | Peak MB | On HotSpot |'
echo '|---|--:|--:|--:|--:|--:|--:|--:|'
for program in "$@" "${all[@]}"; do
  measure "$program.hotspot" "$program"
  measure "$program.ours" "$our_vm" "$program"
  diff "$program.hotspot.out" "$program.ours.out" >&2
  echo "$program $(cat "$program.ours.time") $(cat "$program.hotspot.time")"
done | awk '{ ratio = ($2 + $3) / ($6 + $7); times += log(ratio); waits += log($4 / $8); memories += log($5 / $9)
              printf "| %s | %.1f | %.1f | %.2f | %.1f | %.1f | %d | %d |\n", $1, $2 + $3, $6 + $7, ratio, $4, $8, $5 / 1024, $9 / 1024 }
        END { printf "| Geometric mean of the ratios | | | %.2f | %.2f | | %.2f | |\n", exp(times / NR), exp(waits / NR), exp(memories / NR) }'
