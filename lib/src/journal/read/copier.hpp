#pragma once

#include "journal/read/reader.hpp"

namespace stele::detail {

/// Copies ticks from one journal to another, within a transaction on each side.
class Copier {
  public:
    /// `name` is the new file's.
    Copier(JournalReader& source, Database& to, const Path& name)
        : source_(source), from_(source.file().database), to_(to), name_(name) {}

    /// Each range of `kept` but the first has to start with a keyframe. Marks that are damaged are
    /// left out.
    Result<void> copy(const Extent& all, Extent kept, const Progress& progress);

    /// Ascending. Of these ticks' checkpoints it keeps the hashes if it can, and nothing else.
    std::vector<Tick> damaged_checkpoints;
    /// It names the new file, and takes the place of an error that names the old.
    std::optional<Error> write_failure;

  private:
    Result<void> written(Result<void> outcome);
    /// Not while a tick's data is being read, since it may have to read the keyframe's.
    Result<void> add_header(const TickRow& row);
    Result<void> add(const TickRow& row, ByteView data);
    Result<void> add_with_checkpoint_hashes(TickRow row, ByteView data);

    JournalReader& source_;
    Database& from_;
    Database& to_;
    const Path& name_;
    std::optional<std::uint64_t> header_;
};

/// Makes a journal at `to`, whole or not at all, from `source` at one moment. `fill` is called
/// again with an empty journal if `source` has changed meanwhile. Each error names its own file.
Result<void> write_copy(const JournalReader& source, const Path& to,
                        FunctionRef<Result<void>(JournalReader&, const Extent&, Copier&)> fill);

} // namespace stele::detail
