#!/usr/bin/env bash
# usage: compare_javac.sh JAVA OUR_VM_OPTION SOURCES...
# Fails unless javac writes the same class files on HotSpot and on our VM.
set -euo pipefail
java=$1 our_vm=$2
shift 2
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT

"$java" -XX:TieredStopAtLevel=1 -m jdk.compiler/com.sun.tools.javac.Main -d "$out/expected" "$@"
"$java" "$our_vm" -m jdk.compiler/com.sun.tools.javac.Main -d "$out/actual" "$@"
diff -r "$out/expected" "$out/actual"
