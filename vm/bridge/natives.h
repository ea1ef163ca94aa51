// What the implementations of the API's native methods share.
#pragma once
#include <vector>

#include "vm/bridge/jni_support.h"
#include "vm/taskgraph/runtime.h"

namespace landspout::bridge {

/// Made on first use, and never destroyed.
taskgraph::Runtime& runtime();

/// Turns the C++ exception that is being handled into a pending Java exception.
void raise_in_java() noexcept;

/// A function without JNI's two leading parameters, as a native method that lets no C++ exception out.
template <auto kFunction>
struct Native;

template <class Result, class... Parameters, Result (*kFunction)(Parameters...)>
struct Native<kFunction> {
  static Result call(JNIEnv* /*env*/, jclass /*owner*/, Parameters... parameters) {
    try {
      return kFunction(parameters...);
    } catch (...) {
      raise_in_java();
      return Result();
    }
  }
};

template <auto kFunction>
JNINativeMethod native(const char* name, const char* descriptor) {
  return {const_cast<char*>(name), const_cast<char*>(descriptor), reinterpret_cast<void*>(&Native<kFunction>::call)};
}

std::vector<JNINativeMethod> plan_natives();
std::vector<JNINativeMethod> device_natives();

/// How Java knows a device.
jint id_of(const backends::Device& device);
backends::Device& device_with(jint id);

}  // namespace landspout::bridge
