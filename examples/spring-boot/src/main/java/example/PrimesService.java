package example;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.http.HttpStatus;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.annotations.Reduce;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** GET /primes?below=N counts primes. Each request has its own plan; the kernel is compiled once for all of them. */
@SpringBootApplication
@RestController
public class PrimesService {
    private static final int LIMIT = 100_000_000;

    static boolean isPrime(int number) {
        for (int divisor = 2; divisor * divisor <= number; divisor++) {
            if (number % divisor == 0) {
                return false;
            }
        }
        return true;
    }

    static void countPrimes(int below, @Reduce int[] count) {
        for (@Parallel int number = 2; number < below; number++) {
            count[0] += isPrime(number) ? 1 : 0;
        }
    }

    @GetMapping("/primes")
    int primes(@RequestParam int below) throws Exception {
        if (below > LIMIT) {
            throw new ResponseStatusException(HttpStatus.BAD_REQUEST, "below is at most " + LIMIT);
        }
        int[] count = {0};
        TaskGraph graph = new TaskGraph("primes")
                .task("count", PrimesService::countPrimes, below, count)
                .transferToHost(DataTransferMode.EVERY_EXECUTION, count);
        try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
            plan.execute();
        }
        return count[0];
    }

    public static void main(String[] args) {
        SpringApplication.run(PrimesService.class, args);
    }
}
