#pragma once
#include <cstdint>
#include <optional>
#include <string_view>

namespace landspout::ir {

// Every operation: X(name, text, class). Arithmetic is Java's; fold.cpp and the evaluator define it exactly.
// clang-format off
#define LANDSPOUT_OPS(X)                                                                                               \
  /* Two operands of the result's type. Integers wrap. Min and Max are Math's: NaN wins, and -0 < 0. */                \
  X(Add, "add", Binary) X(Sub, "sub", Binary) X(Mul, "mul", Binary) X(Min, "min", Binary) X(Max, "max", Binary)        \
  /* Never trap: MIN / -1 wraps, and a zero divisor, which a guard rules out, gives an unspecified value. */           \
  X(Div, "div", Binary) X(Rem, "rem", Binary) X(UDiv, "udiv", Binary) X(URem, "urem", Binary)                          \
  X(UMulHigh, "umulhigh", Binary) X(CopySign, "copysign", Binary)                                                      \
  /* Also on Bool; "not" is xor with true. */                                                                          \
  X(And, "and", Binary) X(Or, "or", Binary) X(Xor, "xor", Binary)                                                      \
  /* The distance has the type of the shifted value and is masked to its width. */                                     \
  X(Shl, "shl", Binary) X(Shr, "shr", Binary) X(UShr, "ushr", Binary)                                                  \
  /* One operand of the result's type. */                                                                              \
  X(Neg, "neg", Unary) X(Abs, "abs", Unary) X(Sqrt, "sqrt", Unary) X(Floor, "floor", Unary) X(Ceil, "ceil", Unary)     \
  X(Rint, "rint", Unary) X(PopCount, "popcount", Unary) X(LeadingZeros, "clz", Unary) X(TrailingZeros, "ctz", Unary)   \
  /* Within a few ulps of Math's function, with its special cases. */                                                  \
  X(Exp, "exp", Math1) X(Expm1, "expm1", Math1) X(Log, "log", Math1) X(Log10, "log10", Math1)                          \
  X(Log1p, "log1p", Math1) X(Sin, "sin", Math1) X(Cos, "cos", Math1) X(Tan, "tan", Math1) X(Asin, "asin", Math1)       \
  X(Acos, "acos", Math1) X(Atan, "atan", Math1) X(Sinh, "sinh", Math1) X(Cosh, "cosh", Math1) X(Tanh, "tanh", Math1)   \
  X(Cbrt, "cbrt", Math1) X(Pow, "pow", Math2) X(Atan2, "atan2", Math2) X(Hypot, "hypot", Math2)                        \
  /* Give Bool. With a NaN only Ne is true. ULt compares integers as unsigned. */                                      \
  X(Eq, "eq", Compare) X(Ne, "ne", Compare) X(Lt, "lt", Compare) X(Le, "le", Compare) X(ULt, "ult", Compare)           \
  X(Fma, "fma", Pure)                                                                                                  \
  X(Select, "select", Pure)             /* condition, if true, if false; never on buffers */                           \
  X(Convert, "convert", Pure)           /* Java's cast to the result's type; also Bool to an integer */                \
  X(Bitcast, "bitcast", Pure)           /* between types of one width */                                               \
  X(HalfToFloat, "half_to_float", Pure) /* the low 16 bits of an I32, to F32 */                                        \
  X(FloatToHalf, "float_to_half", Pure) /* F32 to a sign-extended I32, rounding to nearest even */                     \
  /* Only in a Kernel function; they have a `dimension`. Inside a Grid they are its region's arguments. */           \
  X(GroupId, "group_id", Pure) X(LocalId, "local_id", Pure)                                                            \
                                                                                                                       \
  /* count -> buffer, uninitialized. Local: one per group and node. Private: a new one each time it runs. Global, */   \
  /* in host code only: scratch that starts as zeros and keeps its contents from run to run until it has to grow. */   \
  X(Alloc, "alloc", Effect)                                                                                            \
  /* buffer, I32 index -> values. The index is in bounds. Several values are consecutive elements, and then the */     \
  /* address is a multiple of their total size. `ordered` bypasses caches, to see other groups' writes. */             \
  X(Load, "load", Read)                                                                                                \
  X(Store, "store", Write)              /* buffer, index, values */                                                    \
  /* buffer, index, value -> old value; relaxed. `combiner`: Add, Mul, Min, Max, And, Or, Xor, or Store to swap. */    \
  X(Atomic, "atomic", Write)                                                                                           \
  X(CompareAndSwap, "cas", Write)       /* buffer, index, expected, new -> old value; compares bits */                 \
  X(Sort, "sort", Effect)               /* buffer, first, count; ascending, and floats as sort_key.h says */           \
  /* to, first, from, first, count, backwards. In that direction, no element is overwritten before it is read. */      \
  X(Copy, "copy", Effect)                                                                                              \
  X(Barrier, "barrier", Effect)         /* the group meets; orders its Local and Global accesses */                    \
  X(Fence, "fence", Effect)             /* orders this thread's accesses for the whole device */                       \
  X(Shuffle, "shuffle", Effect)         /* value, lane -> that lane's value; the 32 lanes of a warp call together */   \
  /* 4 words of A, 2 of B, 4 sums -> 4 sums: a lane's share of a warp's 16 x 8 product, as PTX's mma lays it out. */   \
  /* It has a `format`. It runs       only where UsesTensorCores is true, which for the evaluator is nowhere. */    \
  X(MatrixMultiply, "matrix_multiply", Effect) X(UsesTensorCores, "uses_tensor_cores", Effect)                         \
  /* Local buffer, index -> 4 words: a lane's share of four matrices of 8 x 8 halves, as PTX's ldmatrix reads them. */ \
  /* Lane 8m + r gives the index of the 16 aligned bytes that are row r of matrix m. */                                \
  X(LoadMatrices, "load_matrices", Effect) X(LoadTransposedMatrices, "load_transposed_matrices", Effect)               \
  /* Local buffer, index, 4 words of A, 4n sums -> 4n sums: n MatrixMultiplies whose Bs lie in a panel, from that */   \
  /* index on (warp_operations.h). Four warps call together. Only another such node or AwaitPanels uses the sums. */   \
  X(MultiplyPanel, "multiply_panel", Effect) X(MultiplyTransposedPanel, "multiply_transposed_panel", Effect)           \
  X(AwaitPanels, "await_panels", Effect) /* sums -> the same, once the warp has finished all its panels */             \
  /* Global buffer, index, Local buffer, index, constant count, condition. Starts to copy 4, 8 or 16 aligned bytes. */ \
  /* If the condition is false, it reads nothing and writes zeros. */                                                  \
  X(CopyAsync, "copy_async", Effect)                                                                                   \
  /* constant. Ends the work-item's batch of copies, and waits until at most so many batches are on their way. */      \
  X(AwaitCopies, "await_copies", Effect)                                                                               \
  X(Print, "print", Effect)             /* `text` is a C format for the operands */                                    \
  /* condition, details..., [state]. If false: throws `symbol` with the message `text`, whose {} stand for the */      \
  /* details ({c} for a char, {z} for a boolean, {{ and }} for braces), or with a state leaves for the interpreter. */ \
  X(Guard, "guard", Effect)                                                                                            \
  X(Call, "call", Effect)               /* the module's function `symbol`; only recursion is left uninlined */         \
                                                                                                                       \
  /* A Yield gives the results of the If or Block, or the next arguments of the loop, that directly holds it. */       \
  X(If, "if", Structure)                /* condition; two regions */                                                   \
  X(Block, "block", Structure)          /* one region, which a Break can leave */                                      \
  X(Loop, "loop", Structure)            /* initial arguments; repeats until a Break leaves it */                       \
  /* low, high, step, initial values -> final values. Arguments: index, carried values. Runs while index < high. */    \
  /* The step is positive and adding it never overflows. A Break cannot target it, but may pass through it. */         \
  X(For, "for", Structure)                                                                                             \
  /* group counts x y z, group sizes x y z. Arguments: group ids x y z, local ids x y z. No value leaves it. */        \
  X(Grid, "grid", Structure)                                                                                           \
  X(Launch, "launch", Effect)           /* group counts x y z, then the arguments of the Kernel function `symbol` */   \
  X(Yield, "yield", Terminator)                                                                                        \
  X(Break, "break", Terminator)         /* leaves the enclosing Block or Loop `target`, with its results */            \
  X(Return, "return", Terminator)       /* leaves the function; inside a Grid, ends the work-item */                   \
  X(Unreachable, "unreachable", Terminator)                                                                            \
                                                                                                                       \
  /* The Java heap, for the VM's compiler (docs/internals/jit.md), never in a kernel. A node with a state leaves */    \
  /* for the interpreter if it fails. The `number` of a Guard or Checkpoint names the guess that has then failed. */   \
  X(FrameState, "frame_state", Pure)    /* the live values of the frames whose layout `number` names -> State */       \
  X(Checkpoint, "checkpoint", Effect)   /* state: where guards that move out of the loop after it leave */             \
  /* Ref -> the `element` at offset `number`, which never changes. Null has length 0 and a class of its own. */        \
  X(Header, "header", Pure)                                                                                            \
  X(IsSubtype, "is_subtype", Pure)      /* class, class -> Bool */                                                     \
  X(Compute, "compute", Pure)           /* the C function at address `number`, which has no effects */                 \
  X(Invoke, "invoke", Effect)           /* method, arguments, [state] -> [result]; `number` names the place */         \
  X(New, "new", Effect)                 /* class, [length], state -> zeroed Ref */                                     \
  X(HeapLoad, "heap_load", Read)        /* Ref, I64 offset -> an `element`; `number` is the alias class, 0 for any */  \
  X(HeapStore, "heap_store", Write)     /* Ref, I64 offset, value */                                                   \
  X(HeapSwap, "heap_swap", Write)       /* Ref, I64 offset, expected, new -> old value; always ordered */              \
  X(KeepAlive, "keep_alive", Effect)    /* Ref, which the collector must not take before this point */                 \
  X(MonitorEnter, "monitor_enter", Effect) /* Ref; `number` names the place */                                         \
  X(MonitorExit, "monitor_exit", Effect)   /* Ref, [state] */
// clang-format on

enum class Op : uint8_t {
#define X(name, text, kind) name,
  LANDSPOUT_OPS(X)
#undef X
};

/// The elements of the factors of a MatrixMultiply. Int8 is summed as I32, the others as F32.
/// A Tf32 is a float whose last 13 bits are ignored.
enum class MatrixFormat : uint8_t { Half, BFloat16, Int8, E4M3, E5M2, Tf32 };
constexpr int kMatrixFormatCount = 5;  ///< Those that the API's calls can ask for.

enum class OpClass : uint8_t { Binary, Unary, Math1, Math2, Compare, Pure, Read, Write, Effect, Structure, Terminator };

constexpr OpClass class_of(Op op) {
  constexpr OpClass kClasses[] = {
#define X(name, text, kind) OpClass::kind,
      LANDSPOUT_OPS(X)
#undef X
  };
  return kClasses[static_cast<int>(op)];
}

/// The results depend on the operands alone, and computing them anywhere is harmless.
constexpr bool is_pure(Op op) { return class_of(op) <= OpClass::Pure; }
constexpr bool is_math(Op op) { return class_of(op) == OpClass::Math1 || class_of(op) == OpClass::Math2; }
constexpr bool is_terminator(Op op) { return class_of(op) == OpClass::Terminator; }
constexpr bool is_loop(Op op) { return op == Op::Loop || op == Op::For; }
/// Operand 0 is a buffer and operand 1 an index into it.
constexpr bool is_access(Op op) { return op >= Op::Load && op <= Op::CompareAndSwap; }
/// Commutative, and for integers also associative.
constexpr bool is_combiner(Op op) {
  return op == Op::Add || op == Op::Mul || op == Op::Min || op == Op::Max || (op >= Op::And && op <= Op::Xor);
}

std::string_view name_of(Op op);
std::optional<Op> op_named(std::string_view name);

}  // namespace landspout::ir
