package uk.ac.manchester.tornado.api.internal;

import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import uk.ac.manchester.tornado.api.AccessorParameters;
import uk.ac.manchester.tornado.api.common.Access;
import uk.ac.manchester.tornado.api.common.LibraryTaskDescriptor;
import uk.ac.manchester.tornado.api.enums.DataTransferMode;
import uk.ac.manchester.tornado.api.exceptions.TornadoRuntimeException;
import uk.ac.manchester.tornado.api.exceptions.TornadoTaskRuntimeException;
import uk.ac.manchester.tornado.api.types.arrays.TornadoNativeArray;
import uk.ac.manchester.tornado.cublas.CuBlasOptions;

/** Collects and checks what a task graph is told, until a snapshot hands it to the engine. */
public final class GraphBuilder {
    private final String name;
    private final Map<String, TaskCall> tasks = new LinkedHashMap<>();
    private final List<Declaration> declarations = new ArrayList<>();

    public GraphBuilder(String name) {
        Engine.load();
        this.name = Objects.requireNonNull(name, "A task graph needs a name");
    }

    public String name() {
        return name;
    }

    public List<TaskCall> tasks() {
        return List.copyOf(tasks.values());
    }

    public List<Declaration> declarations() {
        return List.copyOf(declarations);
    }

    public void addTask(String id, Object code, Object[] arguments) {
        add(id, Objects.requireNonNull(code, "A task needs code"), arguments, null);
    }

    public void addPrebuilt(String id, String entry, String file, AccessorParameters parameters, int[] atomics) {
        Object[] arguments = new Object[parameters.numAccessors()];
        Access[] accesses = new Access[arguments.length];
        for (int i = 0; i < arguments.length; i++) {
            if (parameters.getAccessor(i) == null) {
                throw new TornadoTaskRuntimeException("Argument " + i + " of task " + id + " was never set");
            }
            arguments[i] = parameters.getAccessor(i).object();
            accesses[i] = parameters.getAccessor(i).access();
        }
        add(id, null, arguments, new TaskCall.External(false, file, entry, accesses, atomics.clone(), 0));
    }

    public void addLibrary(String id, LibraryTaskDescriptor call) {
        if (call.getParameters().length != call.getAccess().length) {
            throw new TornadoTaskRuntimeException("Library task " + id + " needs one access for each parameter");
        }
        int mathMode = call.getTuning() instanceof CuBlasOptions options ? options.getMathMode().value() : 0;
        add(id, null, call.getParameters().clone(), new TaskCall.External(
                true, call.getLibraryName(), call.getFunctionName(), call.getAccess(), null, mathMode));
    }

    public void declare(Declaration.Kind kind, int mode, Object producer, Object[] objects) {
        if (mode < DataTransferMode.FIRST_EXECUTION || mode > DataTransferMode.UNDER_DEMAND) {
            throw new TornadoRuntimeException(mode + " is not a DataTransferMode");
        }
        if (objects.getClass() != Object[].class) {
            // Java passes a lone float[][] as the list itself, but the program means the whole of it.
            declarations.add(new Declaration(kind, mode, producer, objects));
            if (!(objects instanceof TornadoNativeArray[])) {
                return;
            }
        }
        for (Object object : objects) {
            boolean isScalar = object instanceof Number && object.getClass().getPackageName().equals("java.lang");
            if (object == null && kind != Declaration.Kind.TO_HOST) {
                throw new TornadoRuntimeException("Graph " + name + " cannot put null on a device");
            }
            if (isScalar && kind != Declaration.Kind.TO_DEVICE) {
                throw new TornadoRuntimeException(
                        "A task cannot change the number " + object + "; use a one-element array");
            }
            if (object != null && !isScalar) {
                declarations.add(new Declaration(kind, mode, producer, object));
            }
        }
    }

    /** Returns the declared objects, all of them or the outputs. */
    public Set<Object> declared(boolean outputsOnly) {
        Set<Object> objects = Collections.newSetFromMap(new IdentityHashMap<>());
        for (Declaration declaration : declarations) {
            if (!outputsOnly || declaration.kind() == Declaration.Kind.TO_HOST) {
                objects.add(declaration.object());
            }
        }
        return objects;
    }

    private void add(String id, Object code, Object[] arguments, TaskCall.External external) {
        String fullName = name + "." + Objects.requireNonNull(id, "A task needs a name");
        for (Object argument : arguments) {
            if (argument instanceof MemorySegment) {
                throw new TornadoRuntimeException(
                        "Task " + fullName
                                + " cannot take a MemorySegment; wrap it with fromSegment or fromSegmentShallow");
            }
        }
        String device = System.getProperty(fullName + ".device", System.getProperty(name + ".device"));
        if (tasks.putIfAbsent(id, new TaskCall(id, device, code, arguments, external)) != null) {
            throw new TornadoTaskRuntimeException("Graph " + name + " already has a task named " + id);
        }
    }
}
