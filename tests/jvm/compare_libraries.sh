#!/usr/bin/env bash
# usage: compare_libraries.sh BUILD_FOLDER
# Runs the published tests of the libraries in libraries/ on HotSpot and on our VM, and fails if any ends differently.
# Some fail on both, as those do whose data files the jars lack.
set -euo pipefail
# shellcheck source=tests/jvm/real_software.sh
. "$(dirname "$0")/real_software.sh" libraries "$1"

# usage: outcomes NAME LIBRARY JUNIT_ENGINE [VM_OPTION]
# The tests come in any order, and their names can hold addresses. Those left out take minutes, or need an idle machine.
outcomes() {
  measure "$2.$1" "${@:4}" --add-opens=java.base/java.{lang,lang.reflect,util,time,time.chrono}=ALL-UNNAMED \
    org.junit.platform.console.ConsoleLauncher execute --scan-classpath lib/"$2"-*-tests.jar -e "$3" -n '.*Test' \
    -N '.*(FastDateParser.*|ExtendedMessageFormatTest|StopWatchTest|Performance.*)' --details=testfeed --disable-ansi-colors || true
  grep -E '^\[ +[1-9][0-9]* tests' "$2.$1.out" | xargs echo "$2, $1:" >&2
  grep -E ' :: (SUCCESSFUL|FAILED|ABORTED|SKIPPED)$' "$2.$1.out" | sed -E 's/(@|0x)[0-9a-f]+|> \[[0-9]+\]//g' | sort >"$2.$1.txt"
}

for tests in 'commons-collections4 junit-vintage' 'commons-lang3 junit-jupiter'; do
  read -r library engine <<<"$tests"
  outcomes hotspot "$library" "$engine"
  outcomes ours "$library" "$engine" "$our_vm"
  diff "$library.hotspot.txt" "$library.ours.txt"
done
