package example;

import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.spark.SparkConf;
import org.apache.spark.api.java.JavaSparkContext;

/**
 * Adds up the Collatz steps of the first BLOCKS * 2^18 numbers on Spark's executors, and checks the sum in plain Java.
 * Usage: {@code CollatzJob [BLOCKS]}
 */
public final class CollatzJob {
    private static Iterator<Long> sumPartition(Iterator<Integer> blocks) {
        long sum = 0;
        try (BlockPlan plan = BlockPlan.borrow()) {
            while (blocks.hasNext()) {
                sum += plan.stepsIn(blocks.next());
            }
        }
        return List.of(sum).iterator();
    }

    public static void main(String[] args) {
        int blocks = args.length > 0 ? Integer.parseInt(args[0]) : 64;
        SparkConf settings = new SparkConf().setAppName("collatz").setIfMissing("spark.master", "local[2]");
        long sum;
        try (JavaSparkContext spark = new JavaSparkContext(settings)) {
            sum = spark.parallelize(IntStream.range(0, blocks).boxed().toList(), Math.ceilDiv(blocks, 2))
                    .mapPartitions(CollatzJob::sumPartition)
                    .reduce(Long::sum);
        }
        long expected = IntStream.range(0, blocks).parallel().mapToLong(BlockPlan::stepsInJava).sum();
        System.out.println("Executors: " + sum + " steps\nPlain Java: " + expected + " steps");
        System.exit(sum == expected ? 0 : 1);
    }
}
