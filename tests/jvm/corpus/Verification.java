import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_String;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.attribute.StackMapFrameInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.ObjectVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.SimpleVerificationTypeInfo;
import java.lang.classfile.attribute.StackMapFrameInfo.VerificationTypeInfo;
import java.lang.classfile.attribute.StackMapTableAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.function.Consumer;

/** Code that the verifier must reject, beside the nearest code that it must accept. */
public final class Verification {
    private static final ClassDesc A = ClassDesc.of("A");
    private static final MethodTypeDesc TO_INT = MethodTypeDesc.of(CD_int);

    private static void check(String name, Consumer<CodeBuilder> body) {
        System.out.print(name + " ");
        Out.thrownType(() -> new Assembler().run(body));
    }

    public static void operandTypes() {
        check("int as reference", code -> code.iconst_1().areturn());
        check("wrong return", code -> code.iconst_1().ireturn());
        check("float as int", code -> code.fconst_1().iconst_1().iadd().aconst_null().areturn());
        check("half a long", code -> code.lconst_1().pop().aconst_null().areturn());
        check("long split by dup_x1", code -> code.lconst_1().iconst_1().dup_x1().aconst_null().areturn());
        check("long under dup_x2", code -> code.lconst_1().iconst_1().dup_x2().aconst_null().areturn());
        check("unset local", code -> code.aload(0).areturn());
        check("overwritten long", code -> code.lconst_1().lstore(0).iconst_1().istore(1).lload(0).aconst_null()
                .areturn());
        check("wrong array", code -> code.iconst_1().newarray(TypeKind.INT).iconst_0().faload().aconst_null()
                .areturn());
        check("boolean array", code -> code.iconst_1().newarray(TypeKind.BOOLEAN).iconst_0().baload().aconst_null()
                .areturn());
        check("length of string", code -> code.ldc("s").arraylength().aconst_null().areturn());
        check("thrown string", code -> code.ldc("s").athrow());
        check("wrong receiver", code -> code.ldc(CD_Object).invokevirtual(CD_String, "length", TO_INT).aconst_null()
                .areturn());
        check("any interface", code -> code.ldc("s").invokeinterface(ClassDesc.of("java.util.List"), "size", TO_INT)
                .aconst_null().areturn());
        check("protected clone", code -> code.ldc("s").invokevirtual(CD_Object, "clone", MethodTypeDesc.of(CD_Object))
                .areturn());
    }

    public static void construction() {
        check("unconstructed", code -> code.new_(CD_Object).areturn());
        check("wrong constructor", code -> code.new_(CD_String).dup().invokespecial(CD_Object, INIT_NAME, MTD_void)
                .areturn());
        check("constructed twice", code -> Assembler.create(code, CD_Object).dup()
                .invokespecial(CD_Object, INIT_NAME, MTD_void).areturn());
        check("foreign special", code -> code.ldc("s").invokespecial(CD_String, "length", TO_INT).aconst_null()
                .areturn());
        Out.thrownType(() -> new Assembler().add("A", a -> a.withMethodBody(INIT_NAME, MTD_void, ClassFile.ACC_PUBLIC,
                CodeBuilder::return_))
                .run(code -> Assembler.create(code, A).areturn()));
    }

    private static void jumpWith(String name, List<VerificationTypeInfo> stack) {
        check(name, code -> {
            Label target = code.newLabel();
            code.ldc("s").goto_(target).labelBinding(target).areturn();
            if (stack != null) {
                code.with(StackMapTableAttribute.of(List.of(StackMapFrameInfo.of(target, List.of(), stack))));
            }
        });
    }

    public static void stackMaps() {
        jumpWith("no frame", null);
        jumpWith("exact frame", List.of(ObjectVerificationTypeInfo.of(CD_String)));
        jumpWith("wider frame", List.of(ObjectVerificationTypeInfo.of(CD_Object)));
        jumpWith("other class", List.of(ObjectVerificationTypeInfo.of(ClassDesc.of("java.lang.Number"))));
        jumpWith("missing class", List.of(ObjectVerificationTypeInfo.of(A)));
        jumpWith("other kind", List.of(SimpleVerificationTypeInfo.INTEGER));
        jumpWith("other depth", List.of());
        check("dead code", code -> code.aconst_null().areturn().aconst_null().areturn());
    }
}
