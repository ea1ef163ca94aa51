// The JDK's libraries do not load unless libjvm.so has all these symbols. Nearly all are called only by native methods
// that a builtin stands in for. The few others belong to features that we lack.
#include <jni.h>

#include "vm/jvm/runtime/exceptions.h"

#define X(name) \
  extern "C" JNIEXPORT void JVM_##name() { landspout::jvm::exit_unsupported("the JDK's call of JVM_" #name); }

// clang-format off
X(AddModuleExports) X(AddModuleExportsToAll) X(AddModuleExportsToAllUnnamed) X(AddReadsModule) X(AreNestMates)
X(ArrayCopy) X(AssertionStatusDirectives) X(BeforeHalt) X(CallStackWalk) X(ConstantPoolGetClassAt)
X(ConstantPoolGetClassAtIfLoaded) X(ConstantPoolGetClassRefIndexAt) X(ConstantPoolGetDoubleAt) X(ConstantPoolGetFieldAt)
X(ConstantPoolGetFieldAtIfLoaded) X(ConstantPoolGetFloatAt) X(ConstantPoolGetIntAt) X(ConstantPoolGetLongAt)
X(ConstantPoolGetMemberRefInfoAt) X(ConstantPoolGetMethodAt) X(ConstantPoolGetMethodAtIfLoaded)
X(ConstantPoolGetNameAndTypeRefIndexAt) X(ConstantPoolGetNameAndTypeRefInfoAt) X(ConstantPoolGetSize)
X(ConstantPoolGetStringAt) X(ConstantPoolGetTagAt) X(ConstantPoolGetUTF8At) X(CreateThreadSnapshot)
X(CurrentCarrierThread) X(CurrentThread) X(DefineArchivedModules) X(DefineClassWithSource) X(DefineModule)
X(DesiredAssertionStatus) X(DumpClassListToFile) X(DumpDynamicArchive) X(DumpThreads)
X(EnsureMaterializedForStackWalk_func) X(ExpandStackFrameInfo) X(FillInStackTrace) X(FindClassFromCaller)
X(FindLoadedClass) X(FindPrimitiveClass) X(FindScopedValueBindings) X(FindSignal) X(FreeMemory) X(GC) X(GetAllThreads)
X(GetAndClearReferencePendingList) X(GetArrayElement) X(GetArrayLength) X(GetCDSConfigStatus) X(GetCallerClass)
X(GetClassAccessFlags) X(GetClassAnnotations) X(GetClassConstantPool) X(GetClassDeclaredConstructors)
X(GetClassDeclaredFields) X(GetClassDeclaredMethods) X(GetClassFileVersion) X(GetClassInterfaces) X(GetClassSignature)
X(GetClassTypeAnnotations) X(GetDeclaredClasses) X(GetDeclaringClass) X(GetEnclosingMethodInfo) X(GetExtendedNPEMessage)
X(GetFieldTypeAnnotations) X(GetMethodParameters) X(GetMethodTypeAnnotations) X(GetNanoTimeAdjustment) X(GetNestHost)
X(GetNestMembers) X(GetNextThreadIdOffset) X(GetPermittedSubclasses) X(GetPrimitiveArrayElement) X(GetProperties)
X(GetRandomSeedForDumping) X(GetRecordComponents) X(GetSimpleBinaryName) X(GetStackTrace) X(GetSystemPackage)
X(GetSystemPackages) X(GetTemporaryDirectory) X(GetVmArguments) X(Halt) X(HasReferencePendingList) X(HoldsLock)
X(IHashCode) X(InitAgentProperties) X(InitClassName) X(InitStackTraceElement) X(InitStackTraceElementArray)
X(InitializeFromArchive) X(InternString) X(Interrupt) X(InvokeMethod) X(IsContinuationsSupported)
X(IsFinalizationEnabled) X(IsHiddenClass) X(IsPreviewEnabled) X(IsRecord) X(LatestUserDefinedLoader)
X(LogLambdaFormInvoker) X(LookupDefineClass) X(LookupLambdaProxyClassFromArchive) X(MaxMemory) X(MaxObjectInspectionAge)
X(MoreStackWalk) X(NeedsClassInitBarrierForCDS) X(NewArray) X(NewInstanceFromConstructor) X(NewMultiArray)
X(PhantomReferenceRefersTo) X(PrintWarningAtDynamicAgentLoad) X(RaiseSignal) X(ReferenceClear) X(ReferenceRefersTo)
X(RegisterContinuationMethods) X(RegisterLambdaProxyClassForArchiving) X(RegisterSignal) X(ReportFinalizationComplete)
X(ScopedValueCache) X(SetArrayElement) X(SetBootLoaderUnnamedModule) X(SetCurrentThread) X(SetNativeThreadName)
X(SetPrimitiveArrayElement) X(SetScopedValueCache) X(SetStackWalkContinuation) X(SetThreadPriority) X(SleepNanos)
X(StartThread) X(TakeVirtualThreadListToUnblock) X(TotalMemory) X(VirtualThreadDisableSuspend) X(VirtualThreadEnd)
X(VirtualThreadMount) X(VirtualThreadPinnedEvent) X(VirtualThreadStart) X(VirtualThreadUnmount)
X(WaitForReferencePendingList) X(Yield)
    // clang-format on
