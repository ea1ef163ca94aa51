// JNI's invocation interface: how a launcher creates the VM, and how native threads join it.
#include <fmt/core.h>

#include "system/early_driver.h"
#include "vm/jvm/boot/boot.h"
#include "vm/jvm/boot/options.h"
#include "vm/jvm/heap/fixed_heap.h"
#include "vm/jvm/jit/jit.h"
#include "vm/jvm/jni/adapter.h"
#include "vm/jvm/jni/tool_interface.h"
#include "vm/jvm/offload/offload.h"
#include "vm/jvm/runtime/calls.h"
#include "vm/jvm/threads/java_thread.h"

namespace landspout::jvm {
namespace {

/// For the thread on which the launcher runs main(). Untouched pages cost nothing.
constexpr jint kMainStackBytes = 8 << 20;

constinit KnownMethod shut_down{"java/lang/Shutdown", "shutdown", "()V"};

std::atomic<bool> is_claimed;
std::atomic<bool> is_running;

jint attach(void** env, const JavaVMAttachArgs& args, bool is_daemon) {
  *env = Thread::current_or_null();
  if (*env) return JNI_OK;
  Thread* thread = attach_current_thread(args.name, object_of(args.group), is_daemon);
  if (!thread) return JNI_ERR;
  go_outside(*thread, 0);
  *env = thread;
  return JNI_OK;
}

template <bool kIsDaemon>
jint attach(JavaVM*, void** env, void* args) {
  return attach(env, args ? *static_cast<JavaVMAttachArgs*>(args) : JavaVMAttachArgs(), kIsDaemon);
}

jint detach(JavaVM*) {
  const Thread* thread = Thread::current_or_null();
  if (thread && thread->top_frame) return JNI_ERR;
  if (thread) detach_current_thread();
  return JNI_OK;
}

jint destroy(JavaVM* vm) {
  std::string name = "DestroyJavaVM";
  void* env = nullptr;
  if (attach(&env, {JNI_VERSION_1_2, name.data()}, /*is_daemon=*/false) != JNI_OK) return JNI_ERR;
  come_inside(Thread::current());
  run_outside(Thread::current(), wait_until_last_non_daemon);
  Thread::current().exception = nullptr;
  catch_java(known::throwable, [] { shut_down.call(); });
  stop_offloading();
  jit::stop();
  system::await_cuda_driver();
  return detach(vm);
}

jint get_env(JavaVM*, void** env, jint version) {
  const bool wants_tools = (version & JVMTI_VERSION_MASK_INTERFACE_TYPE) == JVMTI_VERSION_INTERFACE_JVMTI;
  *env = nullptr;
  if (!Thread::current_or_null()) return JNI_EDETACHED;
  if (version == classfile::LoadedClasses::kVersion) {
    *env = loaded_classes();
    return JNI_OK;
  }
  if (version == system::FixedHeap::kVersion) {
    *env = &fixed_heap();
    return JNI_OK;
  }
  if (!wants_tools && !is_supported_jni_version(version)) return JNI_EVERSION;
  *env = wants_tools ? static_cast<void*>(tool_interface()) : &Thread::current();
  return JNI_OK;
}

JniTable make_table() {
  JniTable table{};
  table.GetVersion = [](JNIEnv*) { return JNI_VERSION_24; };
  table.GetJavaVM = [](JNIEnv*, JavaVM** vm) {
    *vm = java_vm();
    return JNI_OK;
  };
  add_class_functions(table);
  add_object_functions(table);
  add_member_functions(table);
  add_array_functions(table);
  add_string_functions(table);
  return table;
}

jint create(const JavaVMInitArgs& args) {
  if (!is_supported_jni_version(args.version)) return JNI_EVERSION;
  if (is_claimed.exchange(true)) return JNI_EEXIST;
  std::vector<std::string> arguments;
  for (const JavaVMOption& option : std::span(args.options, args.nOptions)) arguments.emplace_back(option.optionString);
  try {
    set_vm_options(arguments, args.ignoreUnrecognized);
    check_offloading_options();
    is_running = boot();
    go_outside(Thread::current(), 0);
  } catch (const std::runtime_error& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  return is_running ? JNI_OK : JNI_ERR;
}

}  // namespace

const JniTable& jni_function_table() {
  static const JniTable table = make_table();
  return table;
}

JavaVM* java_vm() {
  static constexpr JNIInvokeInterface_ kTable{nullptr,       nullptr, nullptr, destroy,
                                              attach<false>, detach,  get_env, attach<true>};
  static JavaVM vm{&kTable};
  return &vm;
}

bool is_supported_jni_version(jint version) { return version >= JNI_VERSION_1_1 && version <= JNI_VERSION_24; }

extern "C" JNIEXPORT jint JNI_CreateJavaVM(JavaVM** vm, void** env, void* args) {
  const jint status = create(*static_cast<JavaVMInitArgs*>(args));
  *vm = status == JNI_OK ? java_vm() : nullptr;
  *env = status == JNI_OK ? &Thread::current() : nullptr;
  return status;
}

extern "C" JNIEXPORT jint JNI_GetCreatedJavaVMs(JavaVM** vms, jsize room, jsize* count) {
  if (is_running && room > 0) *vms = java_vm();
  if (count) *count = is_running ? 1 : 0;
  return JNI_OK;
}

/// The `java` launcher passes the structure of JNI 1.1, to learn how large a stack the main thread should have.
extern "C" JNIEXPORT jint JNI_GetDefaultJavaVMInitArgs(void* args) {
  struct OldArguments {
    jint version;
    char** properties;
    jint check_source, native_stack_size, java_stack_size;
  };
  const jint version = *static_cast<jint*>(args);
  if (version == JNI_VERSION_1_1) static_cast<OldArguments*>(args)->java_stack_size = kMainStackBytes;
  return version != JNI_VERSION_1_1 && is_supported_jni_version(version) ? JNI_OK : JNI_ERR;
}

}  // namespace landspout::jvm
