// Ctrl-C and the other requests to stop.
//
// They end the tool at once, except while it has a temporary file, a lock or a journal open for
// writing. Then the work unwinds first, which clears those away.
#pragma once

#include <stele/file_system.hpp>

#include <vector>

namespace cli {

/// While one exists, an interrupt is only noted. It takes effect when the last one goes.
class DeferredInterrupts {
  public:
    DeferredInterrupts();
    DeferredInterrupts(const DeferredInterrupts&) = delete;
    DeferredInterrupts& operator=(const DeferredInterrupts&) = delete;
    ~DeferredInterrupts();

  private:
    struct Saved {
        int signal;
        void (*handler)(int);
    };
    std::vector<Saved> saved_;
};

/// Throws if an interrupt has been noted.
void stop_if_interrupted();

/// The native file system. It defers interrupts while it holds a lock, and replaces no file after
/// one.
stele::FileSystem& interruptible_files();

} // namespace cli
