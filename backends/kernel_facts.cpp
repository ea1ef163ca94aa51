#include "backends/kernel_facts.h"

#include <algorithm>

#include "ir/walk.h"

namespace landspout::backends {
namespace {

constexpr size_t kMaxIdentifierLength = 48;  // PoCL makes file names of them.
constexpr size_t kWidestAccess = 16;

bool is_letter_or_digit(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9'); }

Parameter describe(const ir::Value& value) {
  if (value.type != ir::Type::Buffer) return {Parameter::Kind::Scalar, ir::bit_width(value.type) == 64 ? 8U : 4U};
  if (value.buffer.space == ir::Space::Local) return {Parameter::Kind::LocalBuffer, kWidestAccess};
  return {Parameter::Kind::GlobalBuffer, sizeof(uint64_t)};
}

}  // namespace

std::string identifier_from(std::string_view name) {
  std::string identifier(name.substr(0, kMaxIdentifierLength));
  std::ranges::replace_if(identifier, [](char c) { return !is_letter_or_digit(c); }, '_');
  return identifier;
}

std::string entry_name(const ir::Function& kernel) { return "java_" + identifier_from(kernel.name); }

size_t allocated_bytes(const ir::Node& alloc) {
  const size_t bytes = std::max<ir::Bits>(alloc.operand(0)->bits, 1) * ir::size_of(alloc.result()->buffer.element);
  return (bytes + kWidestAccess - 1) / kWidestAccess * kWidestAccess;
}

size_t local_memory_bytes(const ir::Function& kernel) {
  size_t bytes = 0;
  for (const ir::Node* alloc : ir::collect(kernel.body(), ir::Op::Alloc)) {
    if (alloc->result()->buffer.space == ir::Space::Local) bytes += allocated_bytes(*alloc);
  }
  return bytes;
}

std::string opencl_format(const ir::Node& print) {
  std::string format = print.attributes.text;
  for (size_t at = format.find('%'); at != std::string::npos; at = format.find('%', at + 1)) {
    at = format.find_first_not_of("-+ #0123456789.", at + 1);
    if (at == std::string::npos) break;
    if (format.compare(at, 2, "ll") == 0) format.erase(at, 1);
  }
  return format;
}

Signature signature_of(const ir::Function& kernel) {
  Signature signature{.group_size = kernel.group_size, .prints = ir::contains(kernel.body(), ir::Op::Print)};
  for (const ir::Value* parameter : kernel.parameters()) signature.parameters.push_back(describe(*parameter));
  return signature;
}

}  // namespace landspout::backends
