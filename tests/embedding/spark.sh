#!/usr/bin/env bash
# The job's sum is plain Java's, although one of its two executors is killed. Spark's local-cluster mode is a standalone
# master and two workers on loopback, each of which starts an executor process.
# shellcheck source=tests/embedding/common.sh
. "$(dirname "$0")/common.sh"

build_example spark
cp target/collatz-job-1.jar target/jars
SPARK_HOME=$work/target SPARK_SCALA_VERSION=2.13 SPARK_LOCAL_IP=127.0.0.1 SPARK_LOCAL_HOSTNAME=127.0.0.1 \
  java -Dspark.master='local-cluster[2,1,1024]' -Dspark.ui.enabled=false -Dspark.master.rest.enabled=false \
  -Dspark.scheduler.minRegisteredResourcesRatio=1 -Dspark.cores.max=2 -Dspark.local.dir="$work" \
  -Dspark.executor.extraJavaOptions=-Dtornado.recover.bailout=false -cp 'target/jars/*' example.CollatzJob 200 >log 2>&1 &
driver=$!

await 'Finished task .* \(10/100\)' log
executor=$(pgrep --parent "$driver" --full CoarseGrainedExecutorBackend | head -1)
kill -KILL "$executor"
wait "$driver" || { tail -50 log; exit 1; }
grep -m1 'Lost executor' log
expect "$(sed -n 's/^Plain Java: //p' log)" "$(sed -n 's/^Executors: //p' log)"
