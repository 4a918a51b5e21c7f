// A journal's rows, taken from its pages when SQLite cannot find them.
#pragma once

#include "journal/file/page_file.hpp"

namespace stele::detail {

/// Whether a row near either end has a journal's shape and checksum.
Result<bool> has_journal_rows(PageFile& pages);

struct Rebuilt {
    /// A scratch one. Its b-trees and its extent are sound, but a tick's rows may be missing or
    /// fail their checksums, which readers find as they do in any journal.
    Database database;
    /// The first and the last tick are only those that were found.
    bool lost_extent = false;
    /// Holes between the ticks are taken for gaps.
    bool lost_gaps = false;
    /// It was not closed, and its own `-wal` file is not there.
    bool lost_log = false;
};

/// With the journal's own log. Nothing if there is no trace of any tick.
Result<std::optional<Rebuilt>> rebuild_journal(PageFile& pages);

} // namespace stele::detail
