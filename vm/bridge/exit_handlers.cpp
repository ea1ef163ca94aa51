// A JVM exits while other threads still run, so this library's statics, LLVM's among them, must outlive exit().
// The linker sends the registration of their destructors here.

// NOLINTNEXTLINE(bugprone-reserved-identifier,readability-identifier-naming): the linker chooses the name.
extern "C" int __wrap___cxa_atexit(void (* /*destructor*/)(void*), void* /*object*/, void* /*library*/) { return 0; }
