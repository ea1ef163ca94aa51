#pragma once

namespace landspout::backends {

/// Puts the host's signal handlers back when it goes. Drivers install their own as they start or compile, and a JVM
/// needs its handlers to throw ArithmeticException and NullPointerException. Guards may overlap across threads.
class SignalGuard {
 public:
  SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
  ~SignalGuard();
};

}  // namespace landspout::backends
