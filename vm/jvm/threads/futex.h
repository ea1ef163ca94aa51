// Sleeping on a 32-bit word. Unlike std::atomic::wait this has deadlines, and is safe in a signal handler.
#pragma once

#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <atomic>
#include <climits>
#include <cstdint>
#include <ctime>

namespace landspout::jvm {

/// Returns at once unless `word` holds `expected`, and may return early.
template <typename Word>
void futex_wait(Word& word, uint32_t expected, const timespec* timeout = nullptr) {
  syscall(SYS_futex, &word, FUTEX_WAIT_PRIVATE, expected, timeout, nullptr, 0);
}

template <typename Word>
void futex_wake(Word& word, int count) {
  syscall(SYS_futex, &word, FUTEX_WAKE_PRIVATE, count, nullptr, nullptr, 0);
}

inline void futex_wake_all(std::atomic<uint32_t>& word) { futex_wake(word, INT_MAX); }

}  // namespace landspout::jvm
