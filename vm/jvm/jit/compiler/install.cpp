#include "vm/jvm/jit/compiler/install.h"

#include <dlfcn.h>
#include <llvm/ExecutionEngine/RTDyldMemoryManager.h>
#include <llvm/Object/ObjectFile.h>

#include <stdexcept>

namespace landspout::jvm::jit {
namespace {

/// Puts the code and its constants into one piece, where they can reach each other.
class Sections final : public llvm::RTDyldMemoryManager {
 public:
  explicit Sections(const Runtime& runtime) : runtime_(runtime) {}

  const std::shared_ptr<uint8_t>& memory() const { return memory_; }

  bool needsToReserveAllocationSpace() override { return true; }
  void reserveAllocationSpace(uintptr_t code, llvm::Align code_alignment, uintptr_t constants,
                              llvm::Align constants_alignment, uintptr_t data, llvm::Align data_alignment) override {
    room_ = code + code_alignment.value() + constants + constants_alignment.value() + data + data_alignment.value();
    memory_ = runtime_.allocate_code(room_);
    next_ = memory_.get();
  }

  uint8_t* allocateCodeSection(uintptr_t bytes, unsigned alignment, unsigned, llvm::StringRef) override {
    if (!std::align(alignment, bytes, next_, room_)) return nullptr;
    auto* section = static_cast<uint8_t*>(next_);
    next_ = section + bytes;
    room_ -= bytes;
    return section;
  }
  uint8_t* allocateDataSection(uintptr_t bytes, unsigned alignment, unsigned id, llvm::StringRef name, bool) override {
    return allocateCodeSection(bytes, alignment, id, name);
  }

  bool finalizeMemory(std::string*) override { return false; }
  void registerEHFrames(uint8_t*, uint64_t, size_t) override {}  // No C++ exception crosses a Java frame.
  /// For what LLVM leaves to the C library, such as fmod().
  uint64_t getSymbolAddress(const std::string& name) override {
    return reinterpret_cast<uint64_t>(dlsym(RTLD_DEFAULT, name.c_str()));
  }

 private:
  const Runtime& runtime_;
  std::shared_ptr<uint8_t> memory_;
  void* next_ = nullptr;
  size_t room_ = 0;
};

}  // namespace

std::shared_ptr<void> install(const Runtime& runtime, std::string_view object, const char* symbol) {
  const auto file = llvm::cantFail(llvm::object::ObjectFile::createObjectFile(llvm::MemoryBufferRef(object, symbol)));
  Sections sections(runtime);
  llvm::RuntimeDyld linker(sections, sections);
  linker.loadObject(*file);
  if (!linker.hasError()) linker.resolveRelocations();
  if (linker.hasError()) throw std::runtime_error(linker.getErrorString().str());
  return {sections.memory(), linker.getSymbolLocalAddress(symbol)};
}

}  // namespace landspout::jvm::jit
