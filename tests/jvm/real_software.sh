# usage: . real_software.sh FOLDER BUILD_FOLDER
# Goes to a folder of that name in the build, and has Maven fetch into its lib/ what FOLDER/pom.xml names.
# shellcheck shell=bash disable=SC2034
sources=$(realpath "$(dirname "$0")/$1") build=$(realpath "$2")
jdk=$(sed -n 's/^LANDSPOUT_JDK:[A-Z]*=//p' "$build/CMakeCache.txt")
our_vm=-XXaltjvm=$build/lib/jvm
mkdir -p "$build/$1" && cd "$build/$1" || exit
mvn -q -B -f "$sources/pom.xml" dependency:copy-dependencies -DoutputDirectory="$PWD/lib" >&2

# usage: measure NAME ARGUMENTS...
# Runs `java`, and leaves NAME.out, NAME.err and NAME.time. Needs GNU time.
measure() {
  command time -q -o "$1.time" -f '%U %S %e %M' timeout 1200 "$jdk/bin/java" -cp '.:lib/*' "${@:2}" >"$1.out" 2>"$1.err"
}
