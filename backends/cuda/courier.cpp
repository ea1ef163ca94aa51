#include "backends/cuda/courier.h"

#include <cstring>

#include "backends/cuda/pins.h"
#include "ir/builder.h"

namespace landspout::backends::cuda {
namespace {

constexpr int kGroupSize = 256;
constexpr std::chrono::milliseconds kLongestSpin(2);

// The IR has no fence that reaches the host.
constexpr const char* kPtx = R"(
.version 7.8
.target sm_90
.address_size 64
.visible .entry courier(.param .u64 to, .param .u64 from, .param .u64 bytes, .param .u64 signal) {
  .reg .u64 %to, %from, %bytes, %signal, %offset, %address;
  .reg .u32 %item, %word;
  .reg .pred %test;
  griddepcontrol.wait;
  ld.param.u64 %to, [to];
  ld.param.u64 %from, [from];
  ld.param.u64 %bytes, [bytes];
  ld.param.u64 %signal, [signal];
  mov.u32 %item, %tid.x;
  mul.wide.u32 %offset, %item, 4;
  setp.ge.u64 %test, %offset, %bytes;
  @%test bra meet;
copy:
  add.u64 %address, %from, %offset;
  ld.global.u32 %word, [%address];
  add.u64 %address, %to, %offset;
  st.global.u32 [%address], %word;
  add.u64 %offset, %offset, 1024;
  setp.lt.u64 %test, %offset, %bytes;
  @%test bra copy;
meet:
  bar.sync 0;
  setp.ne.u64 %test, %signal, 0;
  setp.eq.and.u32 %test, %item, 0, %test;
  @%test st.release.sys.global.u32 [%signal], 1;
  ret;
}
)";

}  // namespace

const CudaKernel& Courier::kernel() {
  std::call_once(is_loaded_, [&] {
    ir::Function signature("courier");
    signature.group_size[0] = kGroupSize;
    ir::Builder(signature.body()).node(ir::Op::Return);
    kernel_.emplace(context_, kPtx, signature.name, signature, CudaKernel::Needs{.starts_early = true});
  });
  return *kernel_;
}

std::optional<Address> address_for_kernels(Context& context, void* pinned) {
  Address address = 0;
  const Status status = context.enter().cuMemHostGetDevicePointer_v2.attempt(&address, pinned, 0);
  return status == Status::Success ? std::optional(address) : std::nullopt;
}

Mailbox::Mailbox(Context& context) : pin_(pin_range(context, page_.get(), sizeof(Page))) {
  if (pin_) address_ = address_for_kernels(context, page_.get());
}

bool Mailbox::await_signal() const {
  const auto end = std::chrono::steady_clock::now() + kLongestSpin;
  while (page_->signal.load(std::memory_order_acquire) == 0) {
    if (std::chrono::steady_clock::now() > end) return false;
  }
  return true;
}

std::optional<Address> Mailbox::reserve(void* to, size_t bytes) {
  const size_t offset = parcels_.empty() ? 0 : parcels_.back().offset + parcels_.back().bytes;
  if (offset + bytes > page_->room.size()) return std::nullopt;
  parcels_.push_back({to, offset, bytes});
  return *address_ + offsetof(Page, room) + offset;
}

void Mailbox::deliver() {
  for (const Parcel& parcel : parcels_) std::memcpy(parcel.to, page_->room.data() + parcel.offset, parcel.bytes);
  parcels_.clear();
}

}  // namespace landspout::backends::cuda
