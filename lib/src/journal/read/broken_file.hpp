// When a reader gives up on SQLite's structure, and goes on with a database that is rebuilt from
// the file's pages. A writer never does.
#pragma once

#include "journal/read/reader.hpp"

namespace stele::detail {

/// `open_journal`, but a reader also gets a file that is cut short, or whose first page or extent
/// is damaged.
Result<OpenJournal> open_or_rebuild(const Path& path, bool read_only);

/// Whether its rows are those that were found in a broken file.
inline bool is_rebuilt(const JournalFile& file) { return file.database.file_name().empty(); }

/// Checks SQLite's structure, and returns what is wrong with it. A reader's database is then a
/// rebuilt one, unless the file is being written.
Result<void> rebuild_if_broken(const JournalReader& reader);

/// The same, for `JournalFile::rebuild`.
bool try_to_rebuild(const JournalReader& reader);

/// With the way to save what a damaged journal still has.
Error with_salvage_advice(const Error& error);

} // namespace stele::detail
