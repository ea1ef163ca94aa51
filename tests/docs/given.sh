#!/usr/bin/env bash
# What the manual's commands take for granted. Shell.java sources it before each block, in one scratch folder.
set -euo pipefail
trap 'jobs -p | xargs -r kill 2>/dev/null || true' EXIT
PATH=$TORNADOVM_HOME/bin:$JAVA_HOME/bin:$PATH
jacoco=$CHECKOUT/.deps/java/org.jacoco.agent-runtime.jar

# A need that is not listed counts as met, so that a misspelt one skips no sample.
has() {
  case $1 in
    cuda | opencl) tornado-devices --check --device="$1" ;;
    jacoco) test -f "$jacoco" ;;
    jdk21) test -x "$CHECKOUT/.deps/jdk21/lib/jvm/bin/java" ;;
    sanitizers) dpkg --status libclang-rt-22-dev ;;
    torch) python -c 'import torch' ;;
    compute-sanitizer | gradle | jdb | micromamba | mvn) command -v "$1" ;;
    *) true ;;
  esac
}

# app.jar holds the README's program as Main, and classes the tutorial's. tests.jar and classes have MyTest.
make_files() {
  local jars=$TORNADOVM_HOME/share/java
  cp -r tutorial.md.classes classes
  sed s/Squares/Main/g Squares.java >Main.java
  echo 'public class MyTest { @org.junit.Test public void sums() throws Exception { Main.main(null); } }' >MyTest.java
  javac -J-XX:TieredStopAtLevel=1 --release 21 -cp "$jars/tornado/tornado-api.jar:$(find "$jars" -name junit.jar)" -d app Main.java MyTest.java
  echo Main-Class: Main >manifest
  jar --create --file app.jar --manifest manifest -C app .
  cp app.jar tests.jar
  cp app/* classes
  ln -s "$jacoco" jacocoagent.jar
  ln -s "$TORNADOVM_HOME" build
}

attach_and_leave() {
  until jdb "$@" <<<exit 2>&1 | grep 'Initializing jdb'; do sleep 0.2; done
}

install_artifact() {
  [ -e installed ] || "$CHECKOUT/tools/install-maven"
  touch installed
}

build_example() {
  install_artifact
  cp -r "$CHECKOUT/examples/$1" .
  cd "$1"
  mvn --quiet --batch-mode package
}

# Makes a project of the README's program, and enters it.
start_project() {
  install_artifact
  mkdir -p "$1/src/main/java"
  cp Squares.java "$1/src/main/java"
  cd "$1"
}

# Each try_LANGUAGE runs a block of that language, which is in the file $1.

try_ir() {
  landspout-opt --bisect "$1"
}

try_xml() {
  start_project maven
  cat >pom.xml <<EOF
<project>
  <modelVersion>4.0.0</modelVersion><groupId>example</groupId><artifactId>squares</artifactId><version>1</version>
  <properties><maven.compiler.source>21</maven.compiler.source><maven.compiler.target>21</maven.compiler.target></properties>
  <dependencies>$(cat "$1")</dependencies>
</project>
EOF
  mvn --quiet --batch-mode compile dependency:copy-dependencies
  [ "$(java -Dtornado.recover.bailout=false -cp 'target/classes:target/dependency/*' Squares)" = 144.0 ]
}

try_kotlin() {
  start_project gradle
  touch settings.gradle.kts
  cat >build.gradle.kts <<EOF
plugins { application }
$(cat "$1")
application { mainClass = "Squares"; applicationDefaultJvmArgs = listOf("-Dtornado.recover.bailout=false") }
EOF
  [ "$(gradle --quiet --offline --no-daemon run)" = 144.0 ]
}
