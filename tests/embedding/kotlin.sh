#!/usr/bin/env bash
# shellcheck source=tests/embedding/common.sh
. "$(dirname "$0")/common.sh"

build_example kotlin
expect "The first 1024 squares add up to $((1024 * 1025 * 2049 / 6))" \
  "$(java -Dtornado.recover.bailout=false -cp 'target/squares-1.jar:target/jars/*' SquaresKt)"
