import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Stream;

/** Every workload, with its size for a CPU and for a GPU. */
final class Catalogue {
    record Entry(String name, int small, int large, IntFunction<Subject> make) {}

    /** A workload at one size. */
    record Choice(Entry entry, int size) {}

    /** Textbook kernels at round sizes. */
    private static final List<Entry> CLASSIC = List.of(
            new Entry("saxpy", 1 << 22, 1 << 26, Streaming::saxpy),
            new Entry("roundtrip", 1 << 22, 1 << 26, Streaming::roundTrip),
            new Entry("pipeline", 1 << 22, 1 << 26, Streaming::pipeline),
            new Entry("tinytasks", 1024, 4096, Streaming::tinyTasks),
            new Entry("sum", 1 << 22, 1 << 26, Streaming::sum),
            new Entry("dot", 1 << 22, 1 << 26, Streaming::dot),
            new Entry("histogram", 1 << 20, 1 << 26, Streaming::histogram),
            new Entry("matmul", 512, 4096, Matrices::matmul),
            new Entry("tiledmatmul", 512, 4096, Matrices::tiledMatmul),
            new Entry("matvec", 2048, 8192, Matrices::matvec),
            new Entry("transpose", 2048, 8192, Matrices::transpose),
            new Entry("softmax", 1024, 8192, Matrices::softmax),
            new Entry("spmv", 1 << 15, 1 << 20, Matrices::spmv),
            new Entry("nbody", 4096, 65536, Simulation::nbody),
            new Entry("dft", 2048, 32768, Simulation::dft),
            new Entry("blackscholes", 1 << 20, 1 << 25, Simulation::blackScholes),
            new Entry("mandelbrot", 512, 4096, Simulation::mandelbrot),
            new Entry("kmeans", 1 << 15, 1 << 21, Simulation::kmeans),
            new Entry("stencil", 2048, 8192, Simulation::stencil),
            new Entry("blur", 1024, 8192, Simulation::blur));

    /** Application code: odd and non-square sizes, other element types, plain Java arrays. */
    private static final List<Entry> EVERYDAY = List.of(
            new Entry("sepia", 2_000_003, 50_000_017, Images::sepia),
            new Entry("sobel", 1201, 6007, Images::sobel),
            new Entry("resize", 901, 5003, Images::resize),
            new Entry("life", 1201, 6007, Images::life),
            new Entry("dense", 401, 3001, Learning::dense),
            new Entry("layernorm", 2003, 50_021, Learning::layerNorm),
            new Entry("columnmeans", 4001, 60_013, Learning::columnMeans),
            new Entry("distances", 701, 6007, Learning::distances),
            new Entry("fir", 300_007, 20_000_003, Analytics::fir),
            new Entry("haversine", 300_007, 20_000_003, Analytics::haversine),
            new Entry("search", 300_007, 20_000_003, Analytics::search),
            new Entry("maxerror", 2_000_003, 40_000_003, Analytics::maxError),
            new Entry("montecarlo", 2_000_003, 50_000_017, Analytics::monteCarlo),
            new Entry("heat3d", 131, 401, Analytics::heat));

    /** Written after the compiler, which must not be tuned on them. */
    private static final List<Entry> UNSEEN = List.of(
            new Entry("covariance", 301, 2203, Assorted::covariance),
            new Entry("particles", 700_001, 12_000_017, Assorted::particles),
            new Entry("routes", 419, 2819, Assorted::routes),
            new Entry("mortgage", 50_021, 5_000_011, Assorted::mortgage),
            new Entry("maxpool", 277, 1109, Assorted::maxPool),
            new Entry("argmax", 100_003, 2_000_003, Assorted::argMax));

    /** What the API itself costs, at a size where the calls dominate and at one where the data does. */
    private static final List<Entry> FEATURES = List.of(
            feature("newplan", size -> new PlanFeatures(size).newPlan()),
            feature("everyexecution", size -> new PlanFeatures(size).everyExecution()),
            feature("firstexecution", size -> new PlanFeatures(size).firstExecution()),
            feature("underdemand", size -> new PlanFeatures(size).underDemand()),
            feature("partialdownload", size -> new PlanFeatures(size).partialDownload()),
            feature("persist", size -> new PlanFeatures(size).persist()),
            feature("mapped", size -> new PlanFeatures(size).mapped()),
            feature("batches", size -> new PlanFeatures(size).batches()),
            feature("changinggrid", size -> new PlanFeatures(size).changingGrid()),
            feature("profiler", size -> new PlanFeatures(size).profiler()),
            feature("javaarrays", size -> new DataFeatures(size).javaArrays()),
            feature("rows", size -> new DataFeatures(size).rows()),
            feature("fields", size -> new DataFeatures(size).fields()),
            feature("halves", size -> new DataFeatures(size).halves()),
            feature("vectors", size -> new DataFeatures(size).vectors()),
            feature("matrix", size -> new DataFeatures(size).matrix()),
            feature("image", size -> new DataFeatures(size).image()),
            feature("atomics", size -> new DataFeatures(size).atomics()),
            feature("get", size -> new DataFeatures(size).get()),
            feature("set", size -> new DataFeatures(size).set()),
            feature("fromarray", size -> new DataFeatures(size).fromArray()),
            feature("toheaparray", size -> new DataFeatures(size).toHeapArray()));

    /** Apart, since TornadoVM 5.2.0 cannot run them. */
    private static final List<Entry> NEWER = List.of(
            feature("upload", size -> new NewerFeatures(size).upload()),
            feature("async", size -> new NewerFeatures(size).async()),
            feature("strict", size -> new NewerFeatures(size).strict()),
            feature("range", size -> new NewerFeatures(size).range()),
            feature("consumegraph", size -> new NewerFeatures(size).consumeGraph()),
            feature("gridbarrier", size -> new NewerFeatures(size).gridBarrier()),
            feature("localatomics", size -> new NewerFeatures(size).localAtomics()),
            feature("tiles", size -> new NewerFeatures(size).tiles()),
            feature("tilesoftmax", TileFeatures::softmax),
            feature("tileattention", TileFeatures::attention),
            feature("sgemm", size -> new NewerFeatures(size).sgemm()));

    private static final List<Entry> TILE_CALLS = TileFeatures.USES.entrySet().stream()
            .map(use -> feature("tile." + use.getKey(), size -> TileFeatures.feature(use.getValue(), size))).toList();

    private Catalogue() {}

    private static Entry feature(String name, IntFunction<Subject> make) {
        return new Entry(name, 1 << 10, 1 << 22, make);
    }

    /** {@code words} are "small" or "large", then any of a group, NAME and NAME=SIZE. None means all kernels. */
    static List<Choice> choose(List<String> words) {
        if (words.isEmpty() || !List.of("small", "large").contains(words.get(0))) {
            throw new IllegalArgumentException("say small (for a CPU) or large (for a GPU)");
        }
        boolean large = words.get(0).equals("large");
        List<String> picks = words.size() == 1 ? List.of("classic", "everyday", "unseen") : words.subList(1, words.size());
        return picks.stream().flatMap(pick -> {
            String[] parts = pick.split("=", 2);
            return named(parts[0]).stream().map(entry -> new Choice(entry,
                    parts.length == 2 ? Integer.parseInt(parts[1]) : large ? entry.large : entry.small));
        }).toList();
    }

    private static List<Entry> named(String name) {
        return switch (name) {
            case "classic" -> CLASSIC;
            case "everyday" -> EVERYDAY;
            case "unseen" -> UNSEEN;
            case "features" -> FEATURES;
            case "newer" -> NEWER;
            case "tilecalls" -> TILE_CALLS;
            default -> List.of(Stream.of(CLASSIC, EVERYDAY, UNSEEN, FEATURES, NEWER, TILE_CALLS).flatMap(List::stream)
                    .filter(entry -> entry.name.equals(name)).findFirst()
                    .orElseThrow(() -> new IllegalArgumentException("there is no workload " + name)));
        };
    }
}
