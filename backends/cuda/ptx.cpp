#include "backends/cuda/ptx.h"

#include <fmt/format.h>
#include <llvm/IR/IntrinsicsNVPTX.h>
#include <llvm/IR/Module.h>

#include "backends/cuda/math.h"
#include "backends/cuda/matrices.h"
#include "backends/cuda/remedies.h"
#include "backends/cuda/roots.h"
#include "backends/kernel_facts.h"
#include "backends/llvm/codegen.h"
#include "backends/llvm/memory.h"
#include "backends/nvidia.h"
#include "ir/error.h"
#include "ir/walk.h"
#include "ir/warp_operations.h"

namespace landspout::backends::cuda {
namespace {

using ir::Op;
using llvm::Value;
namespace intrinsic = llvm::Intrinsic;

constexpr size_t kMaxStaticLocalBytes = 48 << 10;
constexpr unsigned kGlobalSpace = 1;
constexpr unsigned kSharedSpace = 3;

/// Whether a loop was unrolled to have more loads in flight than the assembler's usual 64 registers can hold.
bool stages_many_loads(const ir::Function& kernel) {
  constexpr size_t kMostUsualWords = 64;
  return ir::any_within(kernel.body(), [](const ir::Node* loop) {
    if (loop->op != Op::For || loop->attributes.unroll != 1 || !loop->results().empty()) return false;
    size_t words = 0;
    for (const ir::Node* node : loop->region().nodes()) {
      if (node->op != Op::Store || node->operand(0)->buffer.space != ir::Space::Local) continue;
      words += std::ranges::count_if(node->operands(), [](const ir::Value* v) { return v->defined_by(Op::Load); });
    }
    return words > kMostUsualWords;
  });
}

/// A tiled fold tempts the assembler to take all registers for one group, though only others can keep the
/// multiprocessor busy at its barriers. Returns 0 to leave it the choice.
int groups_to_leave_room_for(const ir::Function& kernel) {
  constexpr size_t kMostCarriedIn128Registers = 80;
  const std::vector<ir::Node*> folds = ir::collect_if(kernel.body(), [](const ir::Node* node) {
    return node->op == Op::For && node->results().size() >= 32 && node->results().size() <= 96 &&
           ir::contains(*node, Op::Barrier) && !ir::contains(*node, Op::MatrixMultiply) &&
           !ir::contains(*node, Op::AwaitPanels);
  });
  const int items = kernel.group_size[0] * kernel.group_size[1] * kernel.group_size[2];
  if (folds.empty() && items <= 256 && stages_many_loads(kernel)) return 1;
  if (folds.empty() || (items != 128 && items != 256)) return 0;
  return items == 256 ? 2 : folds[0]->results().size() <= kMostCarriedIn128Registers ? 4 : 3;
}

class Nvptx : public Target {
 public:
  Nvptx(const ir::Function& kernel, const PtxTarget& target)
      : target_(target), panels_(panels_of(kernel)), dynamic_bytes_(dynamic_local_bytes(kernel)) {}

  unsigned address_space(ir::Space space) const override {
    return space == ir::Space::Global ? kGlobalSpace : space == ir::Space::Local ? kSharedSpace : 0;
  }

  llvm::Function* declare(Lowering& lowering) override {
    llvm::Function* function = Target::declare(lowering);
    function->setName(entry_name(lowering.source()));
    function->setCallingConv(llvm::CallingConv::PTX_Kernel);
    function->setConvergent();
    if (const int groups = groups_to_leave_room_for(lowering.source()))
      function->addFnAttr("nvvm.minctasm", std::to_string(groups));
    function->addFnAttr("nvvm.reqntid", fmt::format("{}", fmt::join(lowering.source().group_size, ",")));
    return function;
  }

  bool lower(Lowering& lowering, const ir::Node& node) override {
    if (Value* root = emit_root(lowering, node)) {
      lowering.bind(node.result(), root);
      return true;
    }
    if (ends_writing_panels(node, panels_)) {
      if (!lower_matrix_operation(lowering, node)) lowering.lower_default(node);
      release_panels(lowering.builder());
      return true;
    }
    if (lower_matrix_operation(lowering, node)) return true;
    if (node.op == Op::Alloc && dynamic_bytes_ > 0 && node.result()->buffer.space == ir::Space::Local) {
      lowering.bind(node.result(), carve_local(lowering, node));
      return true;
    }
    if (node.op == Op::Atomic && node.attributes.combiner == Op::Add && !node.attributes.relaxed &&
        node.result()->type == ir::Type::F32 && node.operand(0)->buffer.space == ir::Space::Global) {
      lowering.bind(node.result(), add_without_flushing(lowering, node));
      return true;
    }
    return false;
  }

  Value* group_id(LlvmBuilder& builder, int dimension) override {
    constexpr std::array kRegisters = {intrinsic::nvvm_read_ptx_sreg_ctaid_x, intrinsic::nvvm_read_ptx_sreg_ctaid_y,
                                       intrinsic::nvvm_read_ptx_sreg_ctaid_z};
    return builder.CreateIntrinsic(kRegisters[dimension], {});
  }

  Value* local_id(LlvmBuilder& builder, int dimension) override {
    constexpr std::array kRegisters = {intrinsic::nvvm_read_ptx_sreg_tid_x, intrinsic::nvvm_read_ptx_sreg_tid_y,
                                       intrinsic::nvvm_read_ptx_sreg_tid_z};
    return builder.CreateIntrinsic(kRegisters[dimension], {});
  }

  void barrier(LlvmBuilder& builder) override {
    builder.CreateIntrinsic(intrinsic::nvvm_barrier_cta_sync_aligned_all, {builder.getInt32(0)});
  }

  void fence(LlvmBuilder& builder) override {
    builder.CreateFence(llvm::AtomicOrdering::AcquireRelease,
                        builder.getContext().getOrInsertSyncScopeID(atomic_scope(ir::Space::Global)));
  }

  Value* shuffle(LlvmBuilder& builder, Value* value, Value* lane) override {
    return builder.CreateIntrinsic(intrinsic::nvvm_shfl_sync_idx_i32,
                                   {builder.getInt32(~0U), value, lane, builder.getInt32(31)});
  }

  void print(LlvmBuilder& builder, const std::string& format, LlvmOperands values) override {
    llvm::SmallVector<llvm::Type*> types;
    for (const Value* value : values) types.push_back(value->getType());
    llvm::StructType* layout = llvm::StructType::get(builder.getContext(), types);
    llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
    llvm::AllocaInst* packed = LlvmBuilder(&entry, entry.begin()).CreateAlloca(layout);
    packed->setAlignment(llvm::Align(8));
    for (auto [i, value] : llvm::enumerate(values))
      builder.CreateStore(value, builder.CreateStructGEP(layout, packed, i));
    call_external(builder, "vprintf", builder.getInt32Ty(), {builder.CreateGlobalString(format, "format"), packed});
  }

  Value* math(LlvmBuilder& builder, Op op, LlvmOperands operands, bool relaxed) override {
    return emit_math(builder, op, operands, relaxed);
  }

  bool has_exact_min_max(const llvm::Type& type) const override {
    return type.isFloatTy() && target_.architecture >= 80;
  }
  bool has_atomic(Op /*combiner*/, ir::Type /*type*/, ir::Space /*space*/) const override { return !forces_swapping_; }
  llvm::StringRef atomic_scope(ir::Space space) const override {
    return space == ir::Space::Local ? "block" : "device";
  }

 private:
  /// Panels come first, since they need the most alignment, and their sizes keep it.
  Value* carve_local(Lowering& lowering, const ir::Node& alloc) {
    llvm::Type* byte = lowering.builder().getInt8Ty();
    if (dynamic_locals_ == nullptr) {
      dynamic_locals_ = new llvm::GlobalVariable(lowering.module(), llvm::ArrayType::get(byte, 0), false,
                                                 llvm::GlobalValue::ExternalLinkage, nullptr, "locals", nullptr,
                                                 llvm::GlobalValue::NotThreadLocal, kSharedSpace);
      dynamic_locals_->setAlignment(llvm::Align(panels_.empty() ? 16 : ir::kPanelPieces * ir::kPanelLineBytes));
    }
    const bool is_panel = std::ranges::count(panels_, alloc.result()) != 0;
    size_t& carved = is_panel ? bytes_at_start_ : bytes_at_end_;
    carved += allocated_bytes(alloc);
    return lowering.builder().CreateConstGEP1_64(byte, dynamic_locals_,
                                                 is_panel ? carved - allocated_bytes(alloc) : dynamic_bytes_ - carved);
  }

  Value* add_without_flushing(Lowering& lowering, const ir::Node& atomic) {
    LlvmBuilder& builder = lowering.builder();
    const LlvmValues operands = lowering.values(atomic.operands());
    Value* magnitude = builder.CreateUnaryIntrinsic(intrinsic::fabs, operands[2]);
    Value* is_tiny =
        builder.CreateFCmpOLT(magnitude, llvm::ConstantFP::get(builder.getFloatTy(), kSmallestAddendImmuneToFlushing));
    Join done(lowering.function(), {builder.getFloatTy()});
    const std::array paths = {lowering.new_block(), lowering.new_block()};
    builder.CreateCondBr(is_tiny, paths[0], paths[1]);
    for (llvm::BasicBlock* path : paths) {
      builder.SetInsertPoint(path);
      forces_swapping_ = path == paths[0];
      done.jump(builder, emit_access(lowering, atomic, operands));
    }
    return done.enter(builder).front();
  }

  const PtxTarget& target_;
  ir::Values panels_;
  size_t dynamic_bytes_;
  llvm::GlobalVariable* dynamic_locals_ = nullptr;
  size_t bytes_at_start_ = 0;
  size_t bytes_at_end_ = 0;
  bool forces_swapping_ = false;
};

/// In a choice between 1 or -1 and -0, the assembler loses the sign of the zero, unless it chooses among bits. In the
/// text, since code generation itself makes such choices.
void keep_negative_zeros(std::string& ptx) {
  constexpr std::string_view kChoice = "selp.f32";
  for (size_t at = ptx.find(kChoice); at != std::string::npos; at = ptx.find(kChoice, at + 1)) {
    const std::string_view operands = std::string_view(ptx).substr(at, ptx.find(';', at) - at);
    if (operands.find("0f80000000") != std::string::npos) ptx.replace(at, kChoice.size(), "selp.b32");
  }
}

/// In the text, since LLVM would move the loads of read-only buffers above an instruction of its own.
void wait_for_previous_kernel(std::string& ptx) {
  const size_t body = ptx.find("\n{\n", ptx.find(".entry "));
  ir::require(body != std::string::npos, "PTX without a kernel");
  ptx.insert(body + 3, "\tgriddepcontrol.wait;\n");
}

}  // namespace

int PtxTarget::virtual_architecture() const {
  constexpr std::array kKnown = {90, 89, 86, 80, 75, 70, 61, 60, kOldestArchitecture};
  return *std::ranges::find_if(kKnown, [&](int known) { return known <= architecture; });
}

size_t dynamic_local_bytes(const ir::Function& kernel) {
  const size_t bytes = local_memory_bytes(kernel);
  return bytes > kMaxStaticLocalBytes || !panels_of(kernel).empty() ? bytes : 0;
}

std::string emit_ptx(const ir::Function& kernel, const PtxTarget& target) {
  Compilation compilation({"nvptx64-nvidia-cuda",
                           fmt::format("sm_{}{}", target.virtual_architecture(), panels_of(kernel).empty() ? "" : "a"),
                           fmt::format("+ptx{}", target.language_version())});
  Nvptx nvptx(kernel, target);
  Lowering(kernel, compilation.module(), nvptx).run();
  link_math(compilation);
  compilation.optimize("default<O3>");
  apply_remedies(compilation.module(), target.architecture);
  std::string ptx = compilation.emit(Compilation::Output::Assembly);
  keep_negative_zeros(ptx);
  if (target.starts_early()) wait_for_previous_kernel(ptx);
  return ptx;
}

}  // namespace landspout::backends::cuda
