#pragma once

#include "interrupts.hpp"

namespace cli {

/// A folder that only this user can open. It is removed with all that it holds, also after Ctrl-C.
class TemporaryFolder {
  public:
    TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;
    ~TemporaryFolder();

    std::filesystem::path operator/(const char* name) const { return path_ / name; }

  private:
    DeferredInterrupts deferred_;
    std::filesystem::path path_;
};

} // namespace cli
