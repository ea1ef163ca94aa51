import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_FINAL;
import static java.lang.classfile.ClassFile.ACC_INTERFACE;
import static java.lang.classfile.ClassFile.ACC_PRIVATE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.BSM_GET_STATIC_FINAL;
import static java.lang.constant.ConstantDescs.BSM_NULL_CONSTANT;
import static java.lang.constant.ConstantDescs.CD_Long;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_long;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.Label;
import java.lang.classfile.instruction.DiscontinuedInstruction.JsrInstruction;
import java.lang.classfile.instruction.DiscontinuedInstruction.RetInstruction;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.Arrays;

/** Classes that are damaged or do not fit together, and instructions that javac never writes. */
public final class Linkage {
    private static final ClassDesc A = ClassDesc.of("p.A");
    private static final ClassDesc B = ClassDesc.of("q.B");
    private static final ClassDesc I = ClassDesc.of("I");
    private static final ClassDesc J = ClassDesc.of("J");
    private static final MethodTypeDesc GETTER = MethodTypeDesc.of(CD_Object);

    private static ClassBuilder returning(ClassBuilder builder, int flags, String text) {
        return builder.withMethodBody("m", GETTER, flags, code -> code.ldc(text).areturn());
    }

    private static ClassBuilder asInterface(ClassBuilder builder) {
        return builder.withFlags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT);
    }

    public static void damagedFiles() {
        byte[] good = Assembler.assemble("p.A", a -> Assembler.subclass(a, CD_Object));
        for (int length = 0; length <= good.length + 1; length += length < good.length - 8 ? 9 : 1) {
            byte[] resized = Arrays.copyOf(good, length);
            Out.thrownType(() -> new Assembler().addBytes("p.A", resized).loadClass("p.A"));
        }
        Out.thrown(() -> new Assembler().addBytes("Other", good).loadClass("Other"));
        Out.thrownType(() -> new Assembler().add("p.A", a -> a.withVersion(99, 0)).loadClass("p.A"));
    }

    public static void badHierarchies() {
        Out.thrown(() -> new Assembler().add("p.A", a -> a.withSuperclass(B)).loadClass("p.A"));
        Out.thrown(() -> new Assembler().add("p.A", a -> a.withSuperclass(B)).add("q.B", b -> b.withSuperclass(A))
                .loadClass("p.A"));
        Out.thrownType(() -> new Assembler().add("p.A", a -> a.withSuperclass(CD_String)).loadClass("p.A"));
        Out.thrownType(() -> new Assembler().add("p.A", a -> a.withInterfaceSymbols(CD_Object)).loadClass("p.A"));
        Out.thrownType(() -> new Assembler().add("p.A", a -> returning(a, ACC_PUBLIC | ACC_FINAL, "a"))
                .add("q.B", b -> returning(b.withSuperclass(A), ACC_PUBLIC, "b")).loadClass("q.B"));
    }

    public static void badReferences() {
        for (int flags : new int[] {ACC_PUBLIC, ACC_PRIVATE | ACC_STATIC, ACC_STATIC}) {
            Out.thrownType(() -> new Assembler().add("p.A", a -> returning(a, flags, "a"))
                    .run(code -> code.invokestatic(A, "m", GETTER).areturn()));
        }
        Out.thrown(() -> new Assembler().run(code -> code.invokestatic(CD_String, "m", GETTER).areturn()));
        Out.thrown(() -> new Assembler().run(code -> code.getstatic(CD_String, "f", CD_String).areturn()));
        Out.thrown(() -> new Assembler().run(code -> Assembler.create(code, ClassDesc.of("java.lang.Number"))
                .areturn()));
        Out.thrownType(() -> new Assembler().run(code -> code.ldc(ClassDesc.of("jdk.internal.misc.VM")).areturn()));
        Out.thrownType(() -> new Assembler().run(code -> code.ldc(ClassDesc.of("java.lang.AbstractStringBuilder"))
                .areturn()));
        Out.thrownType(() -> new Assembler().run(code -> code.lconst_0().putstatic(CD_Long, "MAX_VALUE", CD_long)
                .aconst_null().areturn()));
    }

    public static void interfaceSelection() {
        for (ClassDesc[] interfaces : new ClassDesc[][] {{}, {I}, {I, J}}) {
            for (boolean hasBodies : new boolean[] {false, true}) {
                Assembler classes = new Assembler().add("p.A", a -> Assembler.subclass(a, CD_Object)
                        .withInterfaceSymbols(interfaces));
                for (String name : new String[] {"I", "J"}) {
                    classes.add(name, type -> {
                        if (hasBodies) {
                            returning(asInterface(type), ACC_PUBLIC, name);
                        } else {
                            asInterface(type).withMethod("m", GETTER, ACC_PUBLIC | ACC_ABSTRACT, method -> {});
                        }
                    });
                }
                Throwable thrown = Out.catching(() -> Out.show(classes.run(code -> Assembler.create(code, A)
                        .invokeinterface(I, "m", GETTER).areturn())));
                Out.show(thrown instanceof IncompatibleClassChangeError);
            }
        }
    }

    public static void packagePrivateIsNotOverridden() throws Throwable {
        Out.show(new Assembler()
                .add("p.A", a -> returning(Assembler.subclass(a, CD_Object), 0, "a")
                        .withMethodBody("call", GETTER, ACC_PUBLIC, code -> code.aload(0).invokevirtual(A, "m", GETTER)
                                .areturn()))
                .add("q.B", b -> returning(Assembler.subclass(b, A), ACC_PUBLIC, "b"))
                .run(code -> Assembler.create(code, B).invokevirtual(B, "call", GETTER).areturn()));
    }

    public static void failedBootstrapRunsOnce() throws Exception {
        ClassDesc stream = ClassDesc.of("java.io.PrintStream");
        var bootstrap = ConstantDescs.ofCallsiteBootstrap(A, "link", ConstantDescs.CD_CallSite);
        Class<?> type = new Assembler().add("p.A", a -> a
                .withMethodBody("link", bootstrap.invocationType(), ACC_STATIC, code -> code
                        .getstatic(ClassDesc.of("java.lang.System"), "out", stream).ldc("linking")
                        .invokevirtual(stream, "println", MethodTypeDesc.of(ConstantDescs.CD_void, CD_String))
                        .aconst_null().areturn())
                .withMethodBody("m", GETTER, ACC_PUBLIC | ACC_STATIC, code -> code
                        .invokedynamic(DynamicCallSiteDesc.of(bootstrap, GETTER)).areturn())).loadClass("p.A");
        for (int i = 0; i < 2; i++) {
            Out.show(Out.catching(() -> type.getMethod("m").invoke(null)).getCause().getClass());
        }
    }

    public static void loadersMustAgree() {
        var fromOutside = MethodTypeDesc.of(A);
        for (boolean loadsOwnFirst : new boolean[] {true, false}) {
            Assembler parent = new Assembler().add("p.A", a -> Assembler.subclass(a, CD_Object))
                    .add("q.B", b -> b.withMethodBody("m", fromOutside, ACC_PUBLIC | ACC_STATIC,
                            code -> Assembler.create(code, A).areturn()));
            Assembler child = new Assembler(parent).add("p.A", a -> {});
            Out.thrownType(() -> child.run(code -> (loadsOwnFirst ? code.ldc(A) : code)
                    .invokestatic(B, "m", fromOutside).ldc(A).areturn()));
        }
    }

    public static void rareInstructions() throws Throwable {
        Out.show(new Assembler().run(ClassFile.JAVA_4_VERSION, code -> {
            Label subroutine = code.newLabel();
            code.lconst_1().lstore(300).with(JsrInstruction.of(subroutine)).with(JsrInstruction.of(subroutine))
                    .lload(300).invokestatic(CD_Long, "valueOf", MethodTypeDesc.of(CD_Long, CD_long)).areturn()
                    .labelBinding(subroutine).astore(0).lload(300).dup2().ladd().lstore(300).with(RetInstruction.of(0));
        }));
        Out.show(new Assembler().run(code -> code.ldc("a").ldc("b").swap().nop()
                .invokevirtual(CD_String, "concat", MethodTypeDesc.of(CD_String, CD_String)).areturn()));
        Out.show(new Assembler()
                .run(code -> code.ldc(DynamicConstantDesc.ofNamed(BSM_GET_STATIC_FINAL, "MIN_VALUE", CD_long, CD_Long))
                .invokestatic(CD_Long, "valueOf", MethodTypeDesc.of(CD_Long, CD_long)).areturn()));
        Out.show(new Assembler().run(code -> code.ldc(DynamicConstantDesc.ofNamed(BSM_NULL_CONSTANT, "_", CD_String))
                .areturn()));
    }
}
