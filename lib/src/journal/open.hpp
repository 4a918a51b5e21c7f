#pragma once

#include "journal/database.hpp"
#include "store/write_lock.hpp"

namespace stele::detail {

struct OpenJournal {
    Database database;
    /// What keeps a second writer out; or why this one can only read.
    Result<WriteLock> write_lock;
};

/// A database that is a journal of this version. A writer makes it, or brings it up to date; a
/// reader of an older one gets a migrated copy.
Result<OpenJournal> open_journal(const Path& path, bool read_only);

/// An empty journal in a new file that nobody else knows of, with no files beside it.
Result<Database> make_private_journal(const Path& path);

/// Whether a file of SQLite's beside the database holds part of it.
bool has_companion(const Path& path);

} // namespace stele::detail
