#pragma once

#include "journal/read/reader.hpp"

#include <deque>

namespace stele::detail {

/// A tick, and its world if that is stored.
struct TickWithWorld {
    TickInfo info;
    std::optional<Snapshot> world{};
};

/// Reads ticks in ascending order. Those of a small world come several to a transaction, which
/// would otherwise be a tenth of their cost. It holds none between calls.
class ReadAhead {
  public:
    /// Without `with_info`, it leaves out all of a tick's `info` but its number.
    ReadAhead(JournalReader& reader, Extent ticks, bool with_info)
        : reader_(reader), ticks_(std::move(ticks)), with_info_(with_info) {}

    /// One of `ticks`. An error is always that of this very tick.
    Result<TickWithWorld> take(Tick tick);

  private:
    /// Whether it has outlived what the caller has done to the journal meanwhile, such as a trim.
    bool is_current(const TickWithWorld& tick);
    Result<void> read_from(const Extent& extent, Tick first);

    JournalReader& reader_;
    Extent ticks_;
    bool with_info_;
    std::deque<TickWithWorld> ready_;
    /// The file's, when they were read.
    std::uint64_t writes_ = 0;
};

} // namespace stele::detail
