#!/usr/bin/env bash
# usage: places.sh BUILD
# Before anything has run, each of the benchmark's awkward tasks has left the GPU that the driver poses as. Those stay
# that suit it, or are too short to matter.
# shellcheck source=tests/embedding/common.sh
. "$(dirname "$0")/../../embedding/common.sh"

"$1/bin/tornado" --hotspot -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Dtornado.cache.dir= --device=opencl \
  -cp "$1/share/java/tornado-bench.jar" Awkward places | tee rows.csv
# Whether the two searches leave at once depends on the number of cores.
grep -Ev '^(queuesearch|earlyexit),' rows.csv >certain.csv
expect "lexer falselyparallel onebin tinysum tinysort tinyscale" "$(sed -n 's/,GPU$//p' certain.csv | xargs)"
expect 28 "$(grep -c ',CPU$' certain.csv)"
