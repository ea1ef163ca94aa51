#!/usr/bin/env bash
# The service answers concurrent requests out of its fat jar.
# shellcheck source=tests/embedding/common.sh
. "$(dirname "$0")/common.sh"

build_example spring-boot
java -Dtornado.recover.bailout=false -jar target/primes-service-1.jar --server.port=0 >log 2>&1 &
port=$(await 'Tomcat started on port' log | sed -E 's/.* on port ([0-9]+).*/\1/')

curl --silent --fail --noproxy '*' --parallel --parallel-immediate --output 'primes-#1-#2' \
  "http://127.0.0.1:$port/primes?below={10,1000,100000,1000000}&copy=[1-6]"
for copy in 1 2 3 4 5 6; do
  expect "4 168 9592 78498" "$(paste -d' ' primes-{10,1000,100000,1000000}-"$copy")"
done
