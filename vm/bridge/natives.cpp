#include "vm/bridge/natives.h"

#include "system/machine.h"
#include "vm/bridge/jni_heap.h"
#include "vm/taskgraph/failure.h"
#include "vm/taskgraph/properties.h"
#include "vm/taskgraph/report/at_exit.h"

namespace landspout::bridge {
namespace {

constexpr const char* kEngine = "uk/ac/manchester/tornado/api/internal/Engine";
constexpr const char* kThrowable = "java/lang/Throwable";

JniHeap* heap = nullptr;
std::atomic<bool> has_runtime = false;

Local<jobjectArray> stack_frames(const ir::PositionRef& innermost) {
  constexpr const char* kFrame = "java/lang/StackTraceElement";
  static jclass frame_class = known_class(kFrame);
  static jmethodID construct =
      method_of(kFrame, "<init>", "(Ljava/lang/String;Ljava/lang/String;Ljava/lang/String;I)V");
  std::vector<const ir::Position*> chain;
  for (const ir::Position* at = innermost.get(); at != nullptr; at = at->caller.get()) chain.push_back(at);
  Local<jobjectArray> frames(checked(jni()->NewObjectArray(static_cast<jsize>(chain.size()), frame_class, nullptr)));
  for (jsize i = 0; const ir::Position* at : chain) {
    const Local<jstring> file = at->file.empty() ? Local<jstring>(nullptr) : to_java(at->file);
    const Local frame(checked(jni()->NewObject(frame_class, construct, to_java(at->class_name).get(),
                                               to_java(at->method).get(), file.get(), at->line)));
    jni()->SetObjectArrayElement(frames.get(), i++, frame.get());
  }
  return frames;
}

Local<jstring> message_or_null(const std::string& text) {
  return text.empty() ? Local<jstring>(nullptr) : to_java(text);
}

Local<> construct(jobject type, const std::string& message) {
  static const StaticMethod new_throwable(kUpcalls, "newThrowable",
                                          "(Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/Throwable;");
  return new_throwable.call_object(type, message_or_null(message).get());
}

/// Constructors other than the API's may do anything with their arguments, so only Throwable's is called.
Local<> rebuild(const taskgraph::Thrown& thrown, const frontend::Class& referrer) {
  static jclass throwable = known_class(kThrowable);
  static jmethodID initialize = method_of(kThrowable, "<init>", "(Ljava/lang/String;)V");
  const frontend::Class& type = heap->find_class(referrer, thrown.type);
  if (type.name.starts_with("uk/ac/manchester/tornado/api/")) return construct(java_class(type).get(), thrown.message);
  Local<> object(checked(jni()->AllocObject(java_class(type).get())));
  jni()->CallNonvirtualVoidMethod(object.get(), throwable, initialize, message_or_null(thrown.message).get());
  check();
  for (const taskgraph::Thrown::Field& field : thrown.fields)
    heap->write_scalar(keep(object.get()), {&heap->find_class(type, field.owner), field.name, field.descriptor},
                       field.value);
  return object;
}

Local<> rebuild(std::span<const taskgraph::Thrown> chain, const frontend::Class& referrer) {
  static jfieldID cause = jni()->GetFieldID(known_class(kThrowable), "cause", "Ljava/lang/Throwable;");
  Local<> object = rebuild(chain.front(), referrer);
  if (chain.size() > 1) jni()->SetObjectField(object.get(), cause, rebuild(chain.subspan(1), referrer).get());
  return object;
}

void throw_from(const ir::PositionRef& position, const Local<>& thrown) {
  static const StaticMethod add_frames(kUpcalls, "addFrames", "(Ljava/lang/Throwable;[Ljava/lang/StackTraceElement;)V");
  add_frames.call(thrown.get(), stack_frames(position).get());
  jni()->Throw(static_cast<jthrowable>(thrown.get()));
}

void raise(const taskgraph::JavaError& error) {
  static const StaticMethod find_class(kUpcalls, "findClass", "(Ljava/lang/Class;Ljava/lang/String;)Ljava/lang/Class;");
  static jclass engine = known_class(kEngine);
  jclass referrer = error.referrer != nullptr ? java_class(*error.referrer).get() : engine;
  const Local type = find_class.call_object(referrer, to_java(error.type).get());
  throw_from(error.position, construct(type.get(), error.what()));
}

void raise_current() {
  try {
    throw;
  } catch (const taskgraph::KernelError& error) {
    try {
      throw_from(error.position, rebuild(error.chain, *error.referrer));
    } catch (const frontend::HostError&) {  // The task's class cannot see one of the classes.
      raise(error);
    }
  } catch (const taskgraph::JavaError& error) {
    raise(error);
  } catch (const std::bad_alloc&) {
    raise({"java.lang.OutOfMemoryError", "Landspout's engine is out of host memory"});
  } catch (const backends::DeviceError& error) {
    const bool is_memory = error.kind == backends::DeviceError::Kind::OutOfMemory;
    raise(taskgraph::api_error(is_memory ? "TornadoOutOfMemoryException" : "TornadoFailureException", "{}",
                               error.what()));
  } catch (const std::exception& error) {
    raise(taskgraph::api_error("TornadoInternalError", "{}", error.what()));
  }
}

std::filesystem::path kernel_folder() {
  const std::optional<std::string> folder = heap->property("tornado.cache.dir");
  return folder ? std::filesystem::path(taskgraph::expand_home(*folder)) : backends::DiskCache::default_directory();
}

void check_properties(jobjectArray names) {
  std::vector<std::string> keys;
  for (jsize i = 0; i < jni()->GetArrayLength(names); ++i)
    keys.push_back(*from_java(static_cast<jstring>(Local(jni()->GetObjectArrayElement(names, i)).get())));
  const std::string text = taskgraph::warnings_about(keys, [](std::string_view key) { return heap->property(key); });
  if (!text.empty()) heap->print(taskgraph::Stream::Error, text);
}

void finish() {
  if (has_runtime) taskgraph::report_at_exit(runtime());
}

std::vector<JNINativeMethod> process_natives() {
  return {native<check_properties>("checkProperties", "([Ljava/lang/String;)V"), native<finish>("finish", "()V")};
}

/// The JVM knows what -XX:ActiveProcessorCount said.
jint available_processors() {
  constexpr const char* kRuntime = "java/lang/Runtime";
  const Local java_runtime = StaticMethod(kRuntime, "getRuntime", "()Ljava/lang/Runtime;").call_object();
  return checked(jni()->CallIntMethod(java_runtime.get(), method_of(kRuntime, "availableProcessors", "()I")));
}

void load(JavaVM& vm) {
  system::set_processor_count(available_processors());
  heap = new JniHeap(vm);
  for (const std::vector<JNINativeMethod>& methods : {plan_natives(), device_natives(), process_natives()}) {
    checked(jni()->RegisterNatives(known_class(kEngine), methods.data(), static_cast<jint>(methods.size())));
  }
}

}  // namespace

taskgraph::Runtime& runtime() {
  static auto* shared = [] {
    auto* created = new taskgraph::Runtime(*heap, kernel_folder());
    has_runtime = true;
    return created;
  }();
  return *shared;
}

void raise_in_java() noexcept {
  try {
    raise_current();
  } catch (const JavaException& error) {
    jni()->Throw(static_cast<jthrowable>(raw(error.throwable)));
  }
}

}  // namespace landspout::bridge

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* vm, void* /*reserved*/) {
  landspout::bridge::set_java_vm(vm);
  try {
    landspout::bridge::load(*vm);
  } catch (...) {
    landspout::bridge::raise_in_java();
  }
  return JNI_VERSION_10;
}
