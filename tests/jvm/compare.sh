#!/usr/bin/env bash
# usage: compare.sh JAVA OUR_VM_OPTION OUR_FLAG ARGUMENTS...
# Fails unless HotSpot and our VM print the same and end with the same status.
set -uo pipefail
java=$1 our_vm=$2 our_flag=$3
shift 3

run() {
  "$java" "$@" 2>&1
  echo "exit status $?"
}

expected=$(run -XX:TieredStopAtLevel=1 -XX:+UseSerialGC "$@")
if grep 'SECTION FAILED' <<<"$expected"; then exit 1; fi
diff <(echo "$expected") <(run "$our_vm" "$our_flag" "$@")
