#pragma once

#include "journal/file/companions.hpp"
#include "journal/file/write_session.hpp"

namespace stele::detail {

struct OpenJournal {
    Database database;
    /// What keeps a second writer out; or why this one can only read.
    Result<WriteSession> write_lock;
    /// What is wrong with the file as a whole, though its ticks can be read. `verify` reports it.
    std::optional<Error> flaw{};
};

/// A writer makes the journal if there is none. An older one stays as it is until it is written to.
/// Neither applies a stray `-wal` or `-journal` file, and a writer sets it aside.
Result<OpenJournal> open_journal(const Path& path, bool read_only);

/// An empty journal in a new file that nobody else knows of, with no files beside it.
Result<Database> make_private_journal(const Path& path);

/// For the connection of a writer that has closed, which cursors may still use. It may replace it.
void continue_as_reader(Database& database);

/// Makes reads fail, rather than apply a stray file that turns up beside the journal later.
void guard_against_strays(Database& database);

} // namespace stele::detail
