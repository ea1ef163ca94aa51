// The native methods of corpus/Natives.java.
#include <jni.h>

#include <algorithm>
#include <array>
#include <string>
#include <thread>
#include <vector>

namespace {

JavaVM* java_vm;

jint registered(JNIEnv*, jclass) { return 42; }

}  // namespace

extern "C" {

jint JNI_OnLoad(JavaVM* vm, void*) {
  java_vm = vm;
  JNIEnv* env = nullptr;
  vm->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_21);
  std::string name = "registered";
  std::string descriptor = "()I";
  const JNINativeMethod method{name.data(), descriptor.data(), reinterpret_cast<void*>(registered)};
  env->RegisterNatives(env->FindClass("Natives"), &method, 1);
  return JNI_VERSION_21;
}

jdouble Java_Natives_sum(JNIEnv*, jclass, jboolean z, jbyte b, jchar c, jshort s, jint i, jlong j, jfloat f, jdouble d,
                         jint k, jint l, jfloat g) {
  return d + z + b + c + s + i + j + f + k * l + g;
}

jbyte Java_Natives_narrow__I(JNIEnv*, jclass, jint value) { return static_cast<jbyte>(value); }
jbyte Java_Natives_narrow__J(JNIEnv*, jclass, jlong value) { return static_cast<jbyte>(-value); }

void Java_Natives_swapFields(JNIEnv* env, jobject self) {
  jclass klass = env->GetObjectClass(self);
  jfieldID shared = env->GetStaticFieldID(klass, "shared", "J");
  jfieldID own = env->GetFieldID(klass, "own", "F");
  const jlong old_shared = env->GetStaticLongField(klass, shared);
  env->SetStaticLongField(klass, shared, static_cast<jlong>(env->GetFloatField(self, own) * 2));
  env->SetFloatField(self, own, static_cast<jfloat>(old_shared));
}

jobject Java_Natives_callBack(JNIEnv* env, jclass klass, jobject target) {
  jmethodID describe = env->GetMethodID(klass, "describe", "(BFJLjava/lang/Object;)Ljava/lang/String;");
  const std::array<jvalue, 4> values{{{.b = -3}, {.f = 0.5F}, {.j = -7}, {.l = nullptr}}};
  jobject first = env->CallObjectMethod(target, describe, -1, 2.5F, jlong{1} << 40, target);
  jobject second = env->CallNonvirtualObjectMethodA(target, klass, describe, values.data());
  jmethodID concat = env->GetMethodID(env->GetObjectClass(first), "concat", "(Ljava/lang/String;)Ljava/lang/String;");
  return env->CallObjectMethod(first, concat, second);
}

jstring Java_Natives_reverse(JNIEnv* env, jclass, jstring text) {
  const char* utf8 = env->GetStringUTFChars(text, nullptr);
  jstring copy = env->NewStringUTF(utf8);
  env->ReleaseStringUTFChars(text, utf8);
  std::vector<jchar> units(env->GetStringLength(copy));
  env->GetStringRegion(copy, 0, static_cast<jsize>(units.size()), units.data());
  std::reverse(units.begin(), units.end());
  return env->NewString(units.data(), static_cast<jsize>(units.size()));
}

jintArray Java_Natives_scale(JNIEnv* env, jclass, jintArray array, jboolean keep) {
  jint* values = env->GetIntArrayElements(array, nullptr);
  std::for_each_n(values, env->GetArrayLength(array), [](jint& value) { value *= 10; });
  env->ReleaseIntArrayElements(array, values, keep ? 0 : JNI_ABORT);
  return array;
}

void Java_Natives_fail(JNIEnv* env, jclass klass, jint how) {
  std::array<jint, 2> buffer{};
  switch (how) {
    case 0: env->ThrowNew(env->FindClass("java/io/IOException"), "from C"); break;
    case 1: env->FindClass("no/Such"); break;
    case 2: env->GetIntArrayRegion(env->NewIntArray(1), 0, 2, buffer.data()); break;
    case 3: env->GetFieldID(klass, "absent", "I"); break;
    default: env->NewIntArray(-1); env->ExceptionClear();
  }
}

jboolean Java_Natives_churnReferences(JNIEnv* env, jclass, jobject kept) {
  jweak weak = env->NewWeakGlobalRef(kept);
  env->PushLocalFrame(1000);
  std::vector<jstring> strings;
  for (size_t i = 0; i < 1000; ++i) strings.push_back(env->NewStringUTF(std::string(i, 'x').c_str()));
  jclass system = env->FindClass("java/lang/System");
  env->CallStaticVoidMethod(system, env->GetStaticMethodID(system, "gc", "()V"));
  for (int i = 0; i < 10'000; ++i) env->DeleteLocalRef(env->NewStringUTF("dropped"));
  bool is_intact = env->IsSameObject(weak, kept) && env->GetObjectRefType(weak) == JNIWeakGlobalRefType;
  for (jsize length = 0; jstring string : strings) is_intact &= env->GetStringLength(string) == length++;
  env->DeleteWeakGlobalRef(weak);
  return is_intact && env->GetStringLength(static_cast<jstring>(env->PopLocalFrame(strings[5]))) == 5;
}

jobject Java_Natives_wrapOwnMemory(JNIEnv* env, jclass) {
  static std::array<char, 2> bytes{11, 22};
  return env->NewDirectByteBuffer(bytes.data(), bytes.size());
}

void Java_Natives_runOnNativeThread(JNIEnv* env, jclass, jobject task) {
  jobject global = env->NewGlobalRef(task);
  std::thread([global] {
    std::string name = "from C";
    JavaVMAttachArgs args{JNI_VERSION_21, name.data(), nullptr};
    JNIEnv* own = nullptr;
    java_vm->AttachCurrentThreadAsDaemon(reinterpret_cast<void**>(&own), &args);
    own->CallVoidMethod(global, own->GetMethodID(own->FindClass("java/lang/Runnable"), "run", "()V"));
    own->DeleteGlobalRef(global);
    java_vm->DetachCurrentThread();
  }).join();
}

}  // extern "C"
