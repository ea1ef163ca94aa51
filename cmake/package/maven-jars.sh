#!/usr/bin/env bash
# usage: maven-jars.sh BUILD-TREE FOLDER
# Writes the Maven artifact into the folder: the API with the engine inside, its sources, its Javadoc and its POM.
set -euo pipefail
build=$(realpath "$1")
setting() { sed -n "s/^$1:[A-Z]*=//p" "$build/CMakeCache.txt"; }
jdk=$(setting LANDSPOUT_JDK)
artifact=$(realpath "$2")/landspout-$(setting CMAKE_PROJECT_VERSION)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

cmake --build "$build" --target distribution --parallel "$(nproc)" >/dev/null
cmake --install "$build" --prefix "$work/home" --strip >/dev/null

# The engine and the installed libraries that it loads, with an index for the class that unpacks them.
engine=resources/uk/ac/manchester/tornado/api/internal
mkdir -p "$engine"
ldd home/lib/liblandspout.so | awk '$3 ~ /\/home\/lib\// { print $1 }' >"$engine/engine.txt"
echo liblandspout.so >>"$engine/engine.txt"
xargs -I{} cp -L home/lib/{} "$engine" <"$engine/engine.txt"

(cd resources && "$jdk/bin/jar" --extract --file ../home/share/java/tornado/tornado-api.jar)
"$jdk/bin/jar" --create --file "$artifact.jar" -C resources .
xargs -n1 <"$build/vm/api/expanded/sources.txt" | while read -r source; do
  name=${source#"${source%/uk/ac/manchester/*}/"}
  [[ $source == */module-info.java ]] && name=module-info.java
  install -Dm644 "$source" "sources/$name"
done
"$jdk/bin/jar" --create --file "$artifact-sources.jar" -C sources .
"$jdk/bin/javadoc" -quiet -Xdoclint:none -d javadoc "@$build/vm/api/ejml.txt" "@$build/vm/api/expanded/sources.txt"
"$jdk/bin/jar" --create --file "$artifact-javadoc.jar" -C javadoc .
cp "$build/maven/pom.xml" "$artifact.pom"
