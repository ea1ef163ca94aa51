package uk.ac.manchester.tornado.api.internal;

import uk.ac.manchester.tornado.api.common.Access;

/** One task of a graph: Java code, or else something external. */
public record TaskCall(String id, String device, Object code, Object[] arguments, External external) {
    /** A kernel in a file, or a function of a library. */
    public record External(boolean isLibrary, String source, String entry, Access[] accesses, int[] atomics,
            int mathMode) {}

    public void addTo(long graph) {
        Engine.addTask(graph, id, device, code, arguments);
        if (external != null) {
            int[] accesses = new int[external.accesses.length];
            for (int i = 0; i < accesses.length; i++) {
                accesses[i] = external.accesses[i].ordinal();
            }
            Engine.makeExternal(graph, external.isLibrary, external.source, external.entry, accesses, external.atomics,
                    external.mathMode);
        }
    }
}
