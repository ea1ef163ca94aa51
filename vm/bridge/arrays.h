// The memory of Java's primitive arrays and of the API's native arrays.
#pragma once
#include "vm/bridge/jni_support.h"
#include "vm/taskgraph/heap.h"

namespace landspout::bridge {

/// It has no address if the program can close the array's segment.
taskgraph::ArrayInfo native_array_info(jobject array, std::string_view class_name);

/// Keeps either kind of array from moving or being freed, for one short copy. No JNI call may be made meanwhile.
/// Throws JavaException if the segment is closed, or belongs to another thread.
class HeldElements {
 public:
  explicit HeldElements(jobject array);
  HeldElements(const HeldElements&) = delete;
  HeldElements& operator=(const HeldElements&) = delete;
  ~HeldElements();

  std::byte* data() const { return data_; }

 private:
  JNIEnv* env_;
  jobject array_;
  jobject scope_ = nullptr;
  std::byte* data_ = nullptr;
};

}  // namespace landspout::bridge
