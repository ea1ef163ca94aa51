// JNI references. Each points to a scanned cell that holds the object, and its low bits tell its kind.
#pragma once

#include <jni.h>

#include <vector>

#include "vm/jvm/threads/thread.h"

namespace landspout::jvm {

/// A thread's local references, in nested frames.
class LocalHandles {
 public:
  LocalHandles() = default;
  ~LocalHandles();
  LocalHandles(const LocalHandles&) = delete;
  LocalHandles& operator=(const LocalHandles&) = delete;

  jobject add(Object* object);
  void remove(jobject handle);

  /// Returns how many frames were open before.
  size_t open_frame();

  /// Closes frames until that many are open.
  void close_frames(size_t open_count);
  size_t open_frames() const { return frame_starts_.size(); }

 private:
  static constexpr size_t kChunkLength = 63;

  Object*& cell(size_t index) { return chunks_[index / kChunkLength][index % kChunkLength]; }

  std::vector<Object**> chunks_;
  std::vector<size_t> frame_starts_;
  size_t count_ = 0;
};

inline jobject new_local(Object* object) { return Thread::current().local_handles->add(object); }

jobject new_global(Object* object, bool is_weak);
void delete_global(jobject handle);

jobjectRefType kind_of_handle(jobject handle);

/// Null for null, and for a weak reference whose object is gone.
Object* object_of(jobject handle);

}  // namespace landspout::jvm
