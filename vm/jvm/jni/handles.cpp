#include "vm/jvm/jni/handles.h"

#include <utility>

#include "vm/jvm/classes/known.h"
#include "vm/jvm/heap/heap.h"
#include "vm/jvm/heap/references.h"

namespace landspout::jvm {
namespace {

constexpr uintptr_t kKindMask = 3;

constinit KnownClass weak_reference{"java/lang/ref/WeakReference"};

Object** cell_of(jobject handle) {
  return reinterpret_cast<Object**>(reinterpret_cast<uintptr_t>(handle) & ~kKindMask);
}

jobject tag(Object** cell, jobjectRefType kind) {
  return reinterpret_cast<jobject>(reinterpret_cast<uintptr_t>(cell) | kind);
}

}  // namespace

LocalHandles::~LocalHandles() {
  for (Object** chunk : chunks_) RootAllocator<Object*>().deallocate(chunk, kChunkLength);
}

jobject LocalHandles::add(Object* object) {
  if (!object) return nullptr;
  if (count_ == chunks_.size() * kChunkLength) chunks_.push_back(RootAllocator<Object*>().allocate(kChunkLength));
  Object*& place = cell(count_++);
  place = object;
  return tag(&place, JNILocalRefType);
}

void LocalHandles::remove(jobject handle) {
  if (kind_of_handle(handle) != JNILocalRefType) return;
  *cell_of(handle) = nullptr;
  const size_t start = frame_starts_.empty() ? 0 : frame_starts_.back();
  while (count_ > start && !cell(count_ - 1)) --count_;
}

size_t LocalHandles::open_frame() {
  frame_starts_.push_back(count_);
  return frame_starts_.size() - 1;
}

void LocalHandles::close_frames(size_t open_count) {
  if (open_count >= frame_starts_.size()) return;
  while (count_ > frame_starts_[open_count]) cell(--count_) = nullptr;
  frame_starts_.resize(open_count);
}

jobject new_global(Object* object, bool is_weak) {
  if (!object) return nullptr;
  if (is_weak) {
    Object* reference = new_instance(*weak_reference);
    referent_of(reference) = std::exchange(object, reference);
  }
  Object** cell = RootAllocator<Object*>().allocate(1);
  *cell = object;
  return tag(cell, is_weak ? JNIWeakGlobalRefType : JNIGlobalRefType);
}

void delete_global(jobject handle) {
  if (handle) RootAllocator<Object*>().deallocate(cell_of(handle), 1);
}

jobjectRefType kind_of_handle(jobject handle) {
  return static_cast<jobjectRefType>(reinterpret_cast<uintptr_t>(handle) & kKindMask);
}

Object* object_of(jobject handle) {
  if (!handle) return nullptr;
  Object* object = *cell_of(handle);
  return kind_of_handle(handle) == JNIWeakGlobalRefType ? referent_of(object) : object;
}

}  // namespace landspout::jvm
