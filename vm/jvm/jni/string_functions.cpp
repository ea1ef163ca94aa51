#include <algorithm>

#include "classfile/modified_utf8.h"
#include "vm/jvm/jni/adapter.h"
#include "vm/jvm/runtime/strings.h"

namespace landspout::jvm {
namespace {

std::u16string checked_region(Object* string, jsize start, jsize count) {
  if (start < 0 || count < 0 || count > string_length(string) - start)
    raise("java/lang/StringIndexOutOfBoundsException");
  return string_region(string, start, count);
}

template <typename Unit, typename Text>
const Unit* terminated_copy(const Text& text, jboolean* is_copy) {
  if (is_copy) *is_copy = JNI_TRUE;
  auto* copy = new Unit[text.size() + 1];
  std::copy_n(text.c_str(), text.size() + 1, copy);
  return copy;
}

}  // namespace

void add_string_functions(JniTable& table) {
  define(table.NewString, [](const jchar* text, jsize length) {
    return new_string(std::u16string_view(reinterpret_cast<const char16_t*>(text), length));
  });
  define(table.NewStringUTF, [](const char* text) { return text ? new_string(text) : nullptr; });
  define(table.GetStringLength, [](Object* string) { return string_length(string); });
  define(table.GetStringUTFLength, [](Object* string) { return to_utf8(string).size(); });
  define(table.GetStringUTFLengthAsLong, [](Object* string) { return to_utf8(string).size(); });
  define(table.GetStringChars,
         [](Object* string, jboolean* is_copy) { return terminated_copy<jchar>(to_utf16(string), is_copy); });
  define(table.GetStringUTFChars,
         [](Object* string, jboolean* is_copy) { return terminated_copy<char>(to_utf8(string), is_copy); });
  table.ReleaseStringChars = [](JNIEnv*, jstring, const jchar* copy) { delete[] copy; };
  table.ReleaseStringUTFChars = [](JNIEnv*, jstring, const char* copy) { delete[] copy; };
  table.GetStringCritical = table.GetStringChars;
  table.ReleaseStringCritical = table.ReleaseStringChars;
  define(table.GetStringRegion, [](Object* string, jsize start, jsize count, jchar* out) {
    std::copy_n(checked_region(string, start, count).begin(), count, out);
  });
  define(table.GetStringUTFRegion, [](Object* string, jsize start, jsize count, char* out) {
    const std::string text = classfile::encode_modified_utf8(checked_region(string, start, count));
    if (out) std::copy_n(text.c_str(), text.size() + 1, out);
  });
}

}  // namespace landspout::jvm
