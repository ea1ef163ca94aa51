#include "backends/cpu/loader.h"

#include <llvm/ExecutionEngine/Orc/AbsoluteSymbols.h>
#include <llvm/ExecutionEngine/Orc/ExecutionUtils.h>
#include <llvm/ExecutionEngine/Orc/LLJIT.h>

#include <atomic>
#include <clocale>
#include <cstdarg>
#include <cstdio>

#include "backends/cpu/sort.h"
#include "backends/device.h"
#include "backends/llvm/codegen.h"

namespace landspout::backends::cpu {
namespace {
namespace orc = llvm::orc;

constexpr const char* kVectorMathLibrary = "libsleef.so.3";

void check(llvm::Error error) {
  if (error) throw DeviceError(DeviceError::Kind::Compile, "cannot load a kernel: " + llvm::toString(std::move(error)));
}

template <typename T>
T checked(llvm::Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

int print_in_c_locale(const char* format, ...) {
  static const locale_t kPlain = newlocale(LC_ALL_MASK, "C", nullptr);
  const locale_t previous = uselocale(kPlain);
  va_list values;
  va_start(values, format);
  const int length = std::vprintf(format, values);
  va_end(values);
  uselocale(previous);
  std::fflush(stdout);
  return length;
}

orc::LLJIT* create_jit() {
  initialize_llvm();
  auto jit = checked(orc::LLJITBuilder().setPlatformSetUp(orc::setUpInactivePlatform).create());
  const orc::ExecutorSymbolDef print(orc::ExecutorAddr::fromPtr(&print_in_c_locale), llvm::JITSymbolFlags::Exported);
  const orc::ExecutorSymbolDef sort(orc::ExecutorAddr::fromPtr(&sort_range), llvm::JITSymbolFlags::Exported);
  orc::JITDylib& process = *jit->getProcessSymbolsJITDylib();
  check(process.define(
      orc::absoluteSymbols({{jit->mangleAndIntern(kPrintSymbol), print}, {jit->mangleAndIntern(kSortSymbol), sort}})));
  // A host that loads us as a plug-in does not make our libraries visible to the whole process.
  for (const char* library : {"libm.so.6", "libgcc_s.so.1"}) {
    process.addGenerator(checked(orc::DynamicLibrarySearchGenerator::Load(library, '\0')));
  }
  return jit.release();
}

/// Never destroyed: other threads may be running kernels while the process exits.
orc::LLJIT& jit() {
  static orc::LLJIT* const instance = create_jit();
  return *instance;
}

orc::JITDylib& create_library() {
  static std::atomic<uint64_t> count;
  auto library = jit().createJITDylib(std::to_string(count++));
  check(library.takeError());
  return *library;
}

void remove(orc::JITDylib& library) { llvm::consumeError(jit().getExecutionSession().removeJITDylib(library)); }

}  // namespace

LoadedCode::LoadedCode(std::string_view object) : library_(create_library()) {
  try {
    if (object.find(kVectorMathPrefix) != std::string_view::npos) {
      library_.addGenerator(checked(orc::DynamicLibrarySearchGenerator::Load(kVectorMathLibrary, '\0')));
    }
    check(jit().addObjectFile(library_, llvm::MemoryBuffer::getMemBufferCopy(object)));
    entry_ = checked(jit().lookup(library_, kEntrySymbol)).toPtr<Entry*>();
    scratch_bytes_ = *checked(jit().lookup(library_, kScratchSizeSymbol)).toPtr<const uint64_t*>();
  } catch (const DeviceError&) {
    remove(library_);
    throw;
  }
}

LoadedCode::~LoadedCode() { remove(library_); }

}  // namespace landspout::backends::cpu
