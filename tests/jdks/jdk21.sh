#!/usr/bin/env bash
# With JAVA_HOME at a JDK 21: the API needs nothing newer, programs need no flags, and `tornado` uses that JDK.
# shellcheck source=tests/embedding/common.sh
. "$(dirname "$0")/../embedding/common.sh"

api=$1/share/java/tornado/tornado-api.jar
tornado=$1/bin/tornado
result="2 * 3 + 1 = 7.0"
note="note: running on HotSpot because of JDK 21; --hotspot hides this note"

javac -J-XX:TieredStopAtLevel=1 --release 21 --enable-preview -proc:none -d api \
  "@$1/vm/api/ejml.txt" "@$1/vm/api/expanded/sources.txt"
javac -cp "$api" -d classes "$examples/Saxpy.java"
expect "$result" "$(java -Dtornado.recover.bailout=false -cp "$api:classes" Saxpy)"
expect "$note"$'\n'"$result" "$("$tornado" -Dtornado.recover.bailout=false -cp classes Saxpy 2>&1)"
expect "$result" "$("$tornado" --hotspot -Dtornado.recover.bailout=false "$examples/Saxpy.java")"
"$tornado" --hotspot -Dbench.seconds=0 -cp "$1/share/java/tornado-bench.jar" Bench small saxpy=1024
expect "$JAVA_HOME/bin/java" "$("$tornado" --hotspot --printJavaFlags | cut -d' ' -f1)"
"$tornado" --vm=landspout -version 2>&1 | grep "because Landspout's VM needs JDK 25 and JAVA_HOME names JDK 21"
