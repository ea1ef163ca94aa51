package datatypes;

import static datatypes.Checks.*;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteBuffer;
import java.nio.IntBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import uk.ac.manchester.tornado.api.types.HalfFloat;
import uk.ac.manchester.tornado.api.types.arrays.*;
import uk.ac.manchester.tornado.api.types.vectors.Half2;

final class ArrayChecks {
    public static void laysOutHeaderAndAlignedZeros() {
        for (int size : ints(0, 3, 100_000)) {
            DoubleArray array = new DoubleArray(size);
            equal(0L, array.getSegment().address() % 64);
            equal(size, array.getSegmentWithHeader().get(ValueLayout.JAVA_INT, 0));
            equal(16 + 8L * size, array.getNumBytesOfSegmentWithHeader());
            equal(16 + 8L * size, array.getSegmentWithHeader().byteSize());
            equal(new double[size], array.toHeapArray());
        }
    }

    public static void rejectsBadIndexesAndSizes() {
        IntArray array = new IntArray(7);
        equal("Index 7 out of bounds for length 7", fails(IndexOutOfBoundsException.class, () -> array.get(7)));
        fails(IndexOutOfBoundsException.class, () -> array.set(-1, 0));
        fails(IllegalArgumentException.class, () -> new IntArray(-1));
        fails(IllegalArgumentException.class, () -> array.slice(5, 3));
        fails(IllegalArgumentException.class, () -> array.slice(1, Integer.MAX_VALUE));
        fails(IllegalArgumentException.class, () -> IntArray.fromSegment(MemorySegment.ofArray(new byte[6])));
    }

    public static void copiesAndConcatenates() {
        IntArray array = IntArray.fromElements(1, 2, 3);
        IntArray slice = array.slice(1, 2);
        slice.set(0, 9);
        equal(ints(1, 2, 3, 9, 3), new IntArray(array, slice).toHeapArray());
        equal(ints(9, 3, 1, 2, 3), IntArray.concat(slice, array).toHeapArray());
        equal('\uffff', CharArray.fromElements('\uffff').get(0));
        IntArray.initialize(array, 4);
        equal(ints(4, 4, 4), array.toHeapArray());
        array.clear();
        equal(ints(0, 0, 0), array.toHeapArray());
    }

    public static void readsBigEndianBuffersFromTheirPosition() {
        IntBuffer buffer = ByteBuffer.allocateDirect(12).asIntBuffer().put(ints(1, 2, 3)).position(1);
        equal(ints(2, 3), IntArray.fromIntBuffer(buffer).toHeapArray());
        equal(1, buffer.position());
    }

    public static void sharesAnUnalignedSegmentUntilItCloses() {
        FloatArray array;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment block = arena.allocate(25, 8).asSlice(1);
            array = FloatArray.fromSegmentShallow(block);
            array.set(1, 2.5f);
            equal(2, array.getSize());
            equal(2.5f, block.get(ValueLayout.JAVA_FLOAT_UNALIGNED, 20));
            fails(IllegalArgumentException.class, () -> FloatArray.fromSegmentShallow(block.asSlice(0, 8)));
            fails(IllegalArgumentException.class, () -> FloatArray.fromSegmentShallow(block.asReadOnly()));
        }
        fails(IllegalStateException.class, () -> array.get(0));
        fails(IllegalArgumentException.class, () -> FloatArray.fromSegmentShallow(MemorySegment.ofArray(new int[8])));
    }

    public static void packsHalves() {
        ByteArray bytes = new ByteArray(5);
        bytes.setHalfFloat(2, new HalfFloat((short) 0x3C81));
        equal(new byte[] {0, 0, (byte) 0x81, 0x3C, 0}, bytes.toHeapArray());
        equal((short) 0x3C81, bytes.getHalfFloat(2).getHalfFloatValue());
        fails(IllegalArgumentException.class, () -> bytes.getHalfFloat(1));

        HalfFloatArray halves = new HalfFloatArray(3);
        halves.setHalf2(0, Half2.fromFloats(1, -2));
        fails(IndexOutOfBoundsException.class, () -> halves.setHalf2(2, Half2.fromFloats(5, 5)));
        equal(new short[] {0x3C00, (short) 0xC000, 0}, halves.toShortArray());
    }

    public static void outgrowsTheLimitOnDirectMemory() {
        equal((byte) 0, new ByteArray(64 << 20).get((64 << 20) - 1));
    }

    public static void freesDroppedArraysButNotTheirLiveSegments() throws IOException {
        MemorySegment view = IntArray.fromArray(new int[1 << 20]).getSegment();
        long before = residentMegabytes();
        for (int i = 0; i < 128; i++) {
            new ByteArray(16 << 20).set(0, (byte) 1);
        }
        near(0, residentMegabytes() - before, 1024);
        equal(0, view.get(ValueLayout.JAVA_INT, 0));
    }

    private static long residentMegabytes() throws IOException {
        String status = Files.readString(Path.of("/proc/self/status"));
        return Long.parseLong(status.replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1")) / 1024;
    }
}
