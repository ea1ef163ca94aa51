// The functions of JNIEnv, and the one JavaVM.
#pragma once

#include <jni.h>

namespace landspout::jvm {

using JniTable = JNINativeInterface_;

const JniTable& jni_function_table();

void add_class_functions(JniTable& table);
void add_object_functions(JniTable& table);
void add_member_functions(JniTable& table);
void add_array_functions(JniTable& table);
void add_string_functions(JniTable& table);

JavaVM* java_vm();

bool is_supported_jni_version(jint version);

}  // namespace landspout::jvm
