#!/usr/bin/env bash
# usage: compare_offloaded.sh TORNADO FUZZERS_JAR FIRST END [OPTION...]
# Fails unless OffloadFuzzer's programs give the same on HotSpot as when all their calls go to a device of 2 MB.
set -euo pipefail
tornado=$1
programs=(-cp "$2" fuzz.OffloadFuzzer "$3" "$4")
shift 4

expected=$("$tornado" --hotspot "$@" --device=java "${programs[@]}")
actual=$("$tornado" --offload-calls=always -Dtornado.device.memory=2MB "$@" "${programs[@]}")
diff <(echo "$expected") <(echo "$actual")
