import uk.ac.manchester.tornado.api.GridScheduler
import uk.ac.manchester.tornado.api.KernelContext
import uk.ac.manchester.tornado.api.TaskGraph
import uk.ac.manchester.tornado.api.TornadoExecutionPlan
import uk.ac.manchester.tornado.api.WorkerGrid1D
import uk.ac.manchester.tornado.api.enums.DataTransferMode

// Kotlin keeps no annotation on a loop variable, so a Kotlin task takes its index from a KernelContext.
fun square(context: KernelContext, values: LongArray) {
    val i = context.globalIdx
    values[i] = values[i] * values[i]
}

fun main() {
    val values = LongArray(1024) { it + 1L }
    val graph = TaskGraph("kotlin")
        .transferToDevice(DataTransferMode.FIRST_EXECUTION, values)
        .task("square", ::square, KernelContext(), values)
        .transferToHost(DataTransferMode.EVERY_EXECUTION, values)
    TornadoExecutionPlan(graph.snapshot()).use {
        it.withGridScheduler(GridScheduler("kotlin.square", WorkerGrid1D(values.size))).execute()
    }
    println("The first 1024 squares add up to ${values.sum()}")
}
