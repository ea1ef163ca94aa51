#pragma once

namespace landspout::jvm {

/// Brings up the VM and the JDK's class library as vm_options() say, with the calling thread as the main thread.
/// Returns false, after printing why, if that fails.
bool boot();

}  // namespace landspout::jvm
