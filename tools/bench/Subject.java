/** What Bench can time. */
sealed interface Subject permits Workload, Feature {}
