#include "backends/kernel_cache.h"

#include <fmt/format.h>

#include <algorithm>

#include "backends/large_stack.h"
#include "ir/text.h"

namespace landspout::backends {
namespace {

using Clock = std::chrono::steady_clock;

/// The parameters follow the name, which may hold brackets of its own.
std::string_view without_name(std::string_view text, const ir::Function& kernel) {
  size_t start = text.find('(');
  for (auto inner = std::ranges::count(kernel.name, '('); inner > 0; --inner) start = text.find('(', start + 1);
  return text.substr(start);
}

}  // namespace

struct KernelCache::Job {
  size_t index;
  std::string text;
  std::string key;
  std::optional<std::promise<std::shared_ptr<const LoadedKernel>>> promise;
};

std::vector<CachedKernel> KernelCache::get(Device& device, std::span<const ir::Function* const> kernels) {
  std::vector<std::string> texts(kernels.size());
  run_on_large_stacks(kernels.size(), [&](size_t i) { texts[i] = ir::print(*kernels[i], {.with_source = false}); });
  std::vector<Pending> pending;
  std::vector<Job> jobs;
  for (size_t i = 0; i < kernels.size(); ++i) {
    Job job{i, std::move(texts[i])};
    job.key = fmt::format("{}{}", fmt::ptr(&device), without_name(job.text, *kernels[i]));
    pending.push_back(find_or_claim(job));
    if (job.promise) jobs.push_back(std::move(job));
  }

  std::vector<CachedKernel> results(kernels.size());
  run_on_large_stacks(jobs.size(), [&](size_t i) {
    Job& job = jobs[i];
    try {
      results[job.index] = build(device, *kernels[job.index], job.text);
      job.promise->set_value(results[job.index].loaded);
    } catch (...) {
      forget(job.key);
      job.promise->set_exception(std::current_exception());
    }
  });
  for (size_t i = 0; i < kernels.size(); ++i) results[i].loaded = pending[i].get();
  return results;
}

KernelCache::Pending KernelCache::find_or_claim(Job& job) {
  const std::lock_guard lock(mutex_);
  if (const auto found = by_key_.find(job.key); found != by_key_.end()) {
    entries_.splice(entries_.begin(), entries_, found->second);
    return entries_.front().kernel;
  }
  if (entries_.size() == kKernelsKept) {
    by_key_.erase(entries_.back().key);
    entries_.pop_back();
  }
  entries_.push_front({job.key, job.promise.emplace().get_future().share()});
  by_key_.emplace(entries_.front().key, entries_.begin());
  return entries_.front().kernel;
}

void KernelCache::forget(const std::string& key) {
  const std::lock_guard lock(mutex_);
  if (auto found = by_key_.extract(key)) entries_.erase(found.mapped());
}

CachedKernel KernelCache::build(Device& device, const ir::Function& kernel, const std::string& text) {
  CachedKernel result{.origin = CachedKernel::Origin::Disk};
  const auto load = [&](const Binary& binary) {
    const auto start = Clock::now();
    result.loaded = std::make_shared<LoadedKernel>(device.load(binary, kernel), binary.listing);
    result.load_time = Clock::now() - start;
    return result;
  };

  const DeviceInfo& info = device.info();
  const std::string key = fmt::format("{} {}\n{}", static_cast<int>(info.backend), info.compiler_identity, text);
  if (const std::optional<Binary> stored = disk_.find(key)) {
    try {
      return load(*stored);
    } catch (const DeviceError& error) {
      // A driver may refuse its own older binaries without having changed its version.
      if (error.kind != DeviceError::Kind::Compile) throw;
    }
  }

  const auto start = Clock::now();
  const Binary binary = device.compile(kernel);
  result.origin = CachedKernel::Origin::Compiler;
  result.compile_time = Clock::now() - start;
  load(binary);
  disk_.store(key, binary);
  return result;
}

}  // namespace landspout::backends
