package landspout.test;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import org.junit.runner.Description;
import org.junit.runner.notification.Failure;
import org.junit.runner.notification.RunListener;

/** Writes events to descriptor 3, where tests' own output cannot mix with them. See jvm_run.cpp for the reader. */
final class Events {
    static final String WHOLE_CLASS = "(class)";

    private final OutputStream pipe;

    Events() throws IOException {
        pipe = new FileOutputStream("/dev/fd/3");
    }

    /** A test of another class, as a suite runs them, carries that class's name. */
    static String nameOf(Description test, String className) {
        if (test.getMethodName() == null) {
            return WHOLE_CLASS;
        }
        return test.getClassName().equals(className) ? test.getMethodName() : test.getClassName() + "." + test.getMethodName();
    }

    synchronized void send(String kind, String name, Throwable cause) {
        String[] fields = {kind, name, "", "", ""};
        if (cause != null) {
            StringWriter trace = new StringWriter();
            cause.printStackTrace(new PrintWriter(trace));
            fields[2] = cause.getClass().getSimpleName();
            fields[3] = cause.getMessage() == null ? cause.toString() : cause.getMessage();
            fields[4] = trace.toString();
        }
        StringBuilder event = new StringBuilder();
        for (String field : fields) {
            event.append(field.replace('\0', ' ')).append('\0');
        }
        System.out.flush();
        try {
            pipe.write(event.toString().getBytes(StandardCharsets.UTF_8));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    RunListener listenerFor(String className) {
        return new RunListener() {
            @Override
            public void testStarted(Description test) {
                send("start", nameOf(test, className), null);
            }

            @Override
            public void testFinished(Description test) {
                send("finish", nameOf(test, className), null);
            }

            @Override
            public void testIgnored(Description test) {
                send("ignore", nameOf(test, className), null);
            }

            @Override
            public void testFailure(Failure failure) {
                send("fail", nameOf(failure.getDescription(), className), failure.getException());
            }

            @Override
            public void testAssumptionFailure(Failure failure) {
                send("assume", nameOf(failure.getDescription(), className), failure.getException());
            }
        };
    }
}
