import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/** A class loader for classes that javac would not write. Their stack maps are only what the caller adds. */
final class Assembler extends ClassLoader {
    private final Map<String, byte[]> files = new HashMap<>();

    private final ClassLoader fallback;

    Assembler() {
        this(getPlatformClassLoader());
    }

    /** Own classes hide those of the fallback. */
    Assembler(ClassLoader fallback) {
        super(null);
        this.fallback = fallback;
    }

    Assembler add(String name, Consumer<ClassBuilder> contents) {
        return addBytes(name, assemble(name, contents));
    }

    Assembler addBytes(String name, byte[] bytes) {
        files.put(name, bytes);
        return this;
    }

    /** Adds the class Main with `static Object run()`, calls that, and passes on what it throws. */
    Object run(int version, Consumer<CodeBuilder> body) throws Throwable {
        add("Main", main -> main.withVersion(version, 0).withMethodBody("run", MethodTypeDesc.of(CD_Object),
                ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, body));
        try {
            return loadClass("Main").getMethod("run").invoke(null);
        } catch (InvocationTargetException wrapper) {
            throw wrapper.getCause();
        }
    }

    Object run(Consumer<CodeBuilder> body) throws Throwable {
        return run(ClassFile.JAVA_21_VERSION, body);
    }

    static byte[] assemble(String name, Consumer<ClassBuilder> contents) {
        return ClassFile.of(ClassFile.StackMapsOption.DROP_STACK_MAPS, ClassFile.DeadCodeOption.KEEP_DEAD_CODE)
                .build(ClassDesc.of(name), contents);
    }

    static ClassBuilder subclass(ClassBuilder builder, ClassDesc parent) {
        return builder.withSuperclass(parent).withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                code -> code.aload(0).invokespecial(parent, INIT_NAME, MTD_void).return_());
    }

    static CodeBuilder create(CodeBuilder code, ClassDesc type) {
        return code.new_(type).dup().invokespecial(type, INIT_NAME, MTD_void);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        byte[] bytes = files.get(name);
        if (bytes == null) {
            return fallback.loadClass(name);
        }
        return defineClass(name, bytes, 0, bytes.length);
    }
}
