#pragma once

#include "journal/database.hpp"
#include "store/write_lock.hpp"

namespace stele::detail {

struct OpenJournal {
    Database database;
    /// What keeps a second writer out; or why this one can only read.
    Result<WriteLock> write_lock;
    /// What is wrong with the file as a whole, though its ticks can be read. `verify` reports it.
    std::optional<Error> flaw{};
};

/// A writer makes the journal, or brings it up to date. A reader takes an older one as it is.
Result<OpenJournal> open_journal(const Path& path, bool read_only);

/// An empty journal in a new file that nobody else knows of, with no files beside it.
Result<Database> make_private_journal(const Path& path);

/// Whether a file of SQLite's beside the database holds part of it.
bool has_companion(const Path& path);

} // namespace stele::detail
