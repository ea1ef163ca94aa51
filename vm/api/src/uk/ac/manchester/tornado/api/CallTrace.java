package uk.ac.manchester.tornado.api;

/** The calls that configured a plan, as a list from the last one back. The text is made only on request. */
record CallTrace(CallTrace earlier, String call, Object argument, int length) {
    static final CallTrace ROOT = new CallTrace(null, "Root", null, 0);

    /** A program that configures in a loop and never executes must not grow. */
    private static final int LONGEST = 256;

    CallTrace then(String next, Object nextArgument) {
        CallTrace base = length < LONGEST ? this : ROOT;
        return new CallTrace(base, next, nextArgument, base.length + 1);
    }

    @Override
    public String toString() {
        return earlier == null ? call : earlier + "\n -> " + call + (argument == null ? "" : "(" + argument + ")")
                + " ";
    }
}
