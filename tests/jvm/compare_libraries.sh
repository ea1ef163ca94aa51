#!/usr/bin/env bash
# usage: compare_libraries.sh BUILD_FOLDER
# Runs the published tests of the libraries in libraries/ on HotSpot and on our VM, and fails if any ends differently.
# Some fail on both, since the jars lack their data files.
set -euo pipefail
# shellcheck source=tests/jvm/real_software.sh
. "$(dirname "$0")/real_software.sh" libraries "$1"

# usage: outcomes NAME LIBRARY JUNIT_ENGINE [VM_OPTION]
# The tests come in any order, and their names can hold addresses.
outcomes() {
  measure "$2.$1" "${@:4}" --add-opens=java.base/java.{lang,lang.reflect,util,time,time.chrono}=ALL-UNNAMED \
    org.junit.platform.console.ConsoleLauncher execute --scan-classpath lib/"$2"-*-tests.jar -e "$3" -n '.*Test' \
    -N '.*(FastDateParser.*|ExtendedMessageFormatTest|Performance.*)' --details=testfeed --disable-ansi-colors || true
  grep -E '^\[ +[1-9][0-9]* tests' "$2.$1.out" | xargs echo "$2, $1:" >&2
  sed -nE 's/^[-|+'\'' ]*(.* \[(OK|X|A|S)\]).*/\1/p' "$2.$1.out" | sed -E 's/(@|0x)[0-9a-f]+//g' | sort >"$2.$1.txt"
}

for tests in 'commons-collections4 junit-vintage' 'commons-lang3 junit-jupiter'; do
  read -r library engine <<<"$tests"
  outcomes hotspot "$library" "$engine"
  outcomes ours "$library" "$engine" "$our_vm"
  diff "$library.hotspot.txt" "$library.ours.txt"
done
