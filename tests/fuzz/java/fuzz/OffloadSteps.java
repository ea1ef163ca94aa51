package fuzz;

import fuzz.OffloadFuzzer.Cell;
import fuzz.OffloadFuzzer.Part;
import fuzz.OffloadFuzzer.Share;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.zip.Adler32;
import java.util.zip.Deflater;
import uk.ac.manchester.tornado.api.TaskGraph;
import uk.ac.manchester.tornado.api.TornadoExecutionPlan;
import uk.ac.manchester.tornado.api.annotations.Parallel;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;

/** What a thread of {@link OffloadFuzzer} does in one phase. */
final class OffloadSteps {
    /** Each kind of call needs its kernels compiled, so a short run takes only the first few. */
    private static final int KINDS_OF_CALL = Integer.getInteger("fuzz.calls", 15);
    private static final VarHandle ELEMENT = MethodHandles.arrayElementVarHandle(int[].class);
    @SuppressWarnings("restricted")
    private static final MethodHandle GET_FOLDER = Linker.nativeLinker().downcallHandle(
            Linker.nativeLinker().defaultLookup().findOrThrow("getcwd"),
            FunctionDescriptor.of(ValueLayout.JAVA_LONG, ValueLayout.ADDRESS, ValueLayout.JAVA_LONG), Linker.Option.critical(true));
    private static final int[] TABLE = IntStream.range(0, 1000).map(i -> i * i).toArray();

    private final Share share;
    private final OffloadFuzzer program;
    private final SplittableRandom random;
    private long digest;

    /** Elements to write, and as many to read. In one array they are the same elements. */
    private record Operands(Part part, int[] target, byte[] bytes, int to, int[] source, int from, int count) {}

    OffloadSteps(Share share) {
        this.share = share;
        program = share.program;
        random = share.random;
    }

    long run() throws Exception {
        for (int step = share.own.isEmpty() ? 0 : random.nextInt(2, 9); step > 0; step--) {
            if (random.nextBoolean()) {
                call(draw());
            } else {
                touch(draw());
            }
        }
        return digest;
    }

    private void note(long value) {
        digest = 31 * digest + value;
    }

    private Part pick(List<Part> parts) {
        return parts.get(random.nextInt(parts.size()));
    }

    private Operands draw() {
        Part target = pick(share.own);
        Part source = pick(share.readable.isEmpty() || random.nextBoolean() ? share.own : share.readable);
        int most = Math.min(target.to() - target.from(), source.to() - source.from());
        int count = random.nextBoolean() ? most : 1 + random.nextInt(most);
        int to = random.nextInt(target.from(), target.to() - count + 1);
        int from = source == target ? to : random.nextInt(source.from(), source.to() - count + 1);
        return new Operands(target, program.ints[target.slot()], program.bytes[target.slot()], to,
                program.ints[source.slot()], from, count);
    }

    private static void mix(int[] target, byte[] bytes, int to, int count, int salt) {
        for (@Parallel int i = to; i < to + count; i++) {
            target[i] = 3 * target[i] + bytes[i] + (i ^ salt);
            bytes[i] = (byte) (target[i] >> 3);
        }
    }

    private static void lookUp(int[] target, int to, int count, int mask) {
        for (@Parallel int i = to; i < to + count; i++) target[i] += TABLE[(target[i] + i) & mask];
    }

    private static void add(int[] target, int to, int[] source, int from, int count) {
        for (@Parallel int i = 0; i < count; i++) target[to + i] += 5 * source[from + i] + 1;
    }

    private static int[] mirrored(int[] source) {
        int[] result = new int[source.length];
        for (@Parallel int i = 0; i < source.length; i++) result[i] = source[source.length - 1 - i] + 1;
        return result;
    }

    private static int[] incremented(int[] array) {
        for (@Parallel int i = 0; i < array.length; i++) array[i]++;
        return array;
    }

    private static void addRows(int[][] rows, int to, int from, int count) {
        for (@Parallel int i = 0; i < count; i++) rows[0][to + i] ^= rows[1][from + i] + i;
    }

    private static void update(Cell[] cells, int first, int count, int salt) {
        for (@Parallel int i = first; i < first + count; i++) cells[i].sum += cells[i].value = (i + salt) % 3;
    }

    private static void negate(int[] array) {
        for (@Parallel int i = 0; i < array.length; i++) array[i] = 7 - array[i];
    }

    private void call(Operands with) throws Exception {
        int[] target = with.target(), source = with.source();
        int to = with.to(), from = with.from(), count = with.count(), salt = random.nextInt(1000);
        int kind = random.nextInt(KINDS_OF_CALL);
        boolean needsWhole = kind == 3 || kind >= 10;
        switch (needsWhole && !with.part().isWhole() ? 0 : kind) {
            case 0 -> mix(target, with.bytes(), to, count, salt);
            case 1 -> {
                try {
                    lookUp(target, to, count, random.nextBoolean() ? 511 : 1023);
                } catch (ArrayIndexOutOfBoundsException thrown) {
                    note(1);
                }
            }
            case 2 -> note(Arrays.stream(source, from, from + count).parallel().asLongStream().sum());
            case 3 -> Arrays.parallelSetAll(target, i -> i * 40503 + salt);
            case 4 -> add(target, to, source, from, count);
            case 5 -> addRows(new int[][] {target, source}, to, from, count);
            case 6 -> {
                int cells = program.cells.length / share.threads;
                update(program.cells, share.thread * cells, cells, salt);
            }
            case 7 -> {
                AtomicLong counter = program.counter;
                IntStream.range(from, from + count).parallel().forEach(i -> counter.addAndGet(source[i] & 3));
            }
            case 8 -> Arrays.parallelSort(target, to, to + count);
            case 9 -> Arrays.parallelPrefix(target, to, to + count, Integer::sum);
            case 10 -> program.ints[with.part().slot()] = Arrays.stream(target).parallel().map(x -> x ^ salt).toArray();
            case 11 -> program.ints[with.part().slot()] = mirrored(target);
            case 12 -> note(incremented(target) == target ? 1 : 0);
            case 13 -> {
                for (int round = 0; round < 4; round++) note(new OffloadRows(random, target).run());
            }
            default -> {
                TaskGraph graph = new TaskGraph("own").transferToDevice(DataTransferMode.EVERY_EXECUTION, target)
                        .task("negate", OffloadSteps::negate, target).transferToHost(DataTransferMode.EVERY_EXECUTION, target);
                try (TornadoExecutionPlan plan = new TornadoExecutionPlan(graph.snapshot())) {
                    plan.execute();
                }
            }
        }
    }

    private void touch(Operands with) throws IOException {
        int[] target = with.target(), source = with.source();
        int to = with.to(), from = with.from(), count = with.count(), at = random.nextInt(count);
        switch (random.nextInt(13)) {
            case 0 -> note(source[from + at]);
            case 1 -> target[to + at] += random.nextInt();
            case 2 -> {
                for (int i = count - 1; i >= 0; i -= 1 + at / 8) note(target[to + i]++);
            }
            case 3 -> System.arraycopy(source, from, target, to, count);
            case 4 -> Arrays.fill(with.bytes(), to, to + count, (byte) at);
            case 5 -> note((int) ELEMENT.getAndAdd(target, to + at, 9));
            case 6 -> ByteBuffer.allocateDirect(4 * count).asIntBuffer().put(source, from, count).flip().get(target, to, count);
            case 7 -> throughFile(with.bytes(), to, count);
            case 8 -> throughZlib(with.bytes(), to, Math.min(count, 3000));
            case 9 -> note(IntStream.range(0, Math.min(count, 40)).parallel()
                    .mapToObj(i -> Integer.toString(source[from + (int) ((long) i * at % count)]))
                    .collect(Collectors.joining()).hashCode());
            case 10 -> program.cells[share.thread * (program.cells.length / share.threads) + at % 100].sum++;
            case 11 -> throughSystemCall(MemorySegment.ofArray(with.bytes()).asSlice(to + at, count - at));
            default -> {
                if (at % 8 == 0) System.gc();
            }
        }
    }

    /** Moves the bytes down by one. */
    private static void throughFile(byte[] bytes, int first, int count) throws IOException {
        Path path = Files.createTempFile("offload", null);
        try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "rw")) {
            file.write(bytes, first, count);
            file.getChannel().read(ByteBuffer.wrap(bytes, first, count), 1);
        } finally {
            Files.delete(path);
        }
    }

    /** The system writes to the array itself, and fails where a thread would take a fault. */
    private void throughSystemCall(MemorySegment room) {
        try {
            note((long) GET_FOLDER.invokeExact(room, room.byteSize()) != 0 ? 1 : 0);
        } catch (Throwable impossible) {
            throw new AssertionError(impossible);
        }
    }

    /** zlib works on the array itself, through GetPrimitiveArrayCritical. */
    private void throughZlib(byte[] bytes, int first, int count) {
        Deflater deflater = new Deflater(Deflater.NO_COMPRESSION, true);
        deflater.setInput(bytes, first, count);
        deflater.finish();
        byte[] stored = new byte[count + 100];
        Adler32 sum = new Adler32();
        sum.update(stored, 0, deflater.deflate(stored));
        deflater.end();
        sum.update(bytes, first, count);
        note(sum.getValue());
    }
}
