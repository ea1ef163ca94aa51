package landspout.test;

import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.junit.Ignore;
import org.junit.Test;
import org.junit.runner.Description;
import org.junit.runner.JUnitCore;
import org.junit.runner.Request;
import org.junit.runner.RunWith;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.manipulation.NoTestsRemainException;
import org.junit.runners.BlockJUnit4ClassRunner;

/**
 * The part of tornado-test that lives in the JVM: it runs JUnit and forwards what happens.
 * Usage: {@code list CLASS...} or {@code run CLASS METHOD-OR-EMPTY [TEST-TO-SKIP...]}.
 */
public final class Runner {
    private Runner() {}

    public static void main(String[] args) throws Exception {
        Events events = new Events();
        List<String> rest = Arrays.asList(args).subList(1, args.length);
        if (args[0].equals("list")) {
            rest.stream().filter(Runner::holdsTests).forEach(name -> events.send("class", name, null));
        } else {
            run(rest.get(0), rest.get(1), new HashSet<>(rest.subList(2, rest.size())), events);
        }
        events.send("end", "", null);
        System.exit(0); // a test may have left threads running
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, ClassLoader.getSystemClassLoader());
    }

    private static boolean holdsTests(String name) {
        try {
            Class<?> type = load(name);
            return !Modifier.isAbstract(type.getModifiers()) && (type.isAnnotationPresent(RunWith.class)
                    || Arrays.stream(type.getMethods()).anyMatch(method -> method.isAnnotationPresent(Test.class)));
        } catch (ClassNotFoundException | LinkageError e) {
            return true; // running it reports why it does not load
        }
    }

    private static void run(String name, String method, Set<String> skipped, Events events) {
        events.send("heap", Long.toString(Runtime.getRuntime().maxMemory()), null);
        try {
            Class<?> type = load(name);
            Selection selection = new Selection(name, method, skipped);
            for (Method candidate : type.getMethods()) {
                if (isMarkedUnsupported(candidate) && selection.includes(candidate.getName())) {
                    events.send("unsupported", candidate.getName(), null);
                    skipped.add(candidate.getName());
                }
            }
            JUnitCore junit = new JUnitCore();
            junit.addListener(events.listenerFor(name));
            for (Filter part : partsOf(type, selection)) {
                org.junit.runner.Runner runner = Request.aClass(type).getRunner();
                part.apply(runner);
                junit.run(runner);
            }
        } catch (NoTestsRemainException e) {
            // The caller knows whether it expected any.
        } catch (ClassNotFoundException | LinkageError e) {
            events.send("fail", Events.WHOLE_CLASS, e);
        }
    }

    /** TornadoVM's verbose mode repeats {@code @BeforeClass} for each method, and tests written for it rely on that. */
    private static List<Filter> partsOf(Class<?> type, Filter selection) {
        org.junit.runner.Runner runner = Request.aClass(type).getRunner();
        if (!Boolean.getBoolean("tornado.unittests.verbose") || !(runner instanceof BlockJUnit4ClassRunner)) {
            return List.of(selection);
        }
        return runner.getDescription().getChildren().stream().filter(selection::shouldRun)
                .map(Filter::matchMethodDescription).toList();
    }

    private static boolean isMarkedUnsupported(Method method) {
        return !method.isAnnotationPresent(Ignore.class) && Arrays.stream(method.getAnnotations())
                .anyMatch(mark -> mark.annotationType().getSimpleName().equals("TornadoNotSupported"));
    }

    private static final class Selection extends Filter {
        private final String className;
        private final String method;
        private final Set<String> skipped;

        Selection(String className, String method, Set<String> skipped) {
            this.className = className;
            this.method = method;
            this.skipped = skipped;
        }

        boolean includes(String test) {
            return !skipped.contains(test) && (method.isEmpty() || test.equals(method) || test.startsWith(method + "["));
        }

        @Override
        public boolean shouldRun(Description test) {
            return test.isTest() ? includes(Events.nameOf(test, className))
                    : test.getChildren().stream().anyMatch(this::shouldRun);
        }

        @Override
        public String describe() {
            return method;
        }
    }
}
