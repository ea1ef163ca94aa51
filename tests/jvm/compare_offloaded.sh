#!/usr/bin/env bash
# usage: compare_offloaded.sh TORNADO CLASS_PATH
# Fails unless PlainCalls prints the same with --offload-calls as on HotSpot, and --explain tells where its calls ran.
set -euo pipefail
told=$(mktemp)
trap 'rm -f "$told"' EXIT

expected=$("$1" --hotspot -cp "$2" PlainCalls)
diff <(echo "$expected") <("$1" --offload-calls=always --device=cpu --explain -cp "$2" PlainCalls 2>"$told")
diff <(printf '%s\n' Arrays.parallel{Prefix,Sort} DoubleStream.{average,min,summaryStatistics,toArray} \
  IntStream.{allMatch,anyMatch,count,findFirst,forEach,max,min,reduce,summaryStatistics,toArray} LongStream.{sum,summaryStatistics} \
  PlainCalls.{doubled,fill,largest,scale,sum,tiny} Stream.{forEach,max,reduce}) <(sed -nE 's/^calls of ([A-Za-z.]+) .*: [0-9]+ on cpu.*/\1/p' "$told" | sort -u)
test "$(grep -c 'calls of Stream.forEach in PlainCalls.elements.* 1 on cpu' "$told")" = 2
test "$(grep -c 'warning: ' "$told")" = 2
grep -q 'warning: calls of PlainCalls.describe stay on the host' "$told"
grep -q 'warning: calls of PlainCalls.tally stay on the host' "$told"
grep -q 'calls of PlainCalls.divide .* they stayed because on cpu it threw java.lang.ArithmeticException' "$told"

diff <(echo "$expected") <("$1" --offload-calls -Xbatch -Drounds=30000 -Dsorts=300 --device=cpu --explain -cp "$2" PlainCalls 2>"$told")
grep -q 'calls of PlainCalls.tiny in PlainCalls.main, line [0-9]*: 1 on the host.* too short' "$told"
grep -q 'calls of DoubleStream.min in PlainCalls.twice' "$told"
test "$(grep -c 'calls of PlainCalls.doubled' "$told")" = 2
test "$(grep -c 'parallelSort.* would run in order' "$told")" = 0
