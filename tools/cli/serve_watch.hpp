// Noticing that a file which `stele serve` shows has been replaced.
#pragma once

#include "native/system.hpp"

#include <stele/limits.hpp>
#include <stele/tick.hpp>

namespace cli {

/// Make one before the file is read, so that a change in between is noticed too.
class WatchedFile {
  public:
    WatchedFile(std::filesystem::path path, const stele::Limits& limits);

    /// Whether it has to be read again since the last call. A journal that has grown does not.
    bool replaced();
    /// Whether `replaced` last found a regular file.
    [[nodiscard]] bool is_there() const { return stamp_.has_value(); }
    /// Whether the `-wal` file, in which a journal's newest ticks lie, has changed since the last
    /// call.
    bool log_changed();

  private:
    struct LastTick {
        stele::Tick tick = 0;
        std::uint64_t hash = 0;
    };

    /// Whether it is a journal that still holds `last_`, which it moves to the journal's end.
    bool continues();

    std::filesystem::path path_;
    stele::Limits limits_;
    std::optional<FileStamp> stamp_;
    std::optional<FileStamp> log_stamp_;
    std::optional<LastTick> last_;
};

} // namespace cli
