// The one row of `session`, which every commit replaces. It names that commit and the one before,
// so the commits in a `-wal` file form a chain, on which the file that they belong to must lie.
#pragma once

#include "journal/sqlite/raw_pages.hpp"

namespace stele::detail {

struct CommitId {
    /// Random, and new each time that the journal is opened for writing.
    std::uint64_t token = 0;
    std::uint64_t number = 0;

    friend bool operator==(const CommitId&, const CommitId&) = default;
};

struct SessionRow {
    // The flags.

    /// The recorder was going to copy this commit into the file, and then go on in the log.
    static constexpr std::uint64_t open = 1;
    /// It was once written to without the `-wal` file that a crash had left.
    static constexpr std::uint64_t incomplete = 2;
    /// The commit before had no row, as in version 1. `parent` then has the hash and the end of its
    /// ticks, or zeros.
    static constexpr std::uint64_t first = 4;
    /// The file's header does not show that it has a `-wal` file. See `WriteSession`.
    static constexpr std::uint64_t unannounced = 8;

    CommitId id;
    CommitId parent;
    std::uint64_t flags = 0;

    [[nodiscard]] bool has(std::uint64_t flag) const { return (flags & flag) != 0; }
    friend bool operator==(const SessionRow&, const SessionRow&) = default;
};

Result<std::uint64_t> random_token(Database& database);

/// Nothing if it is missing or damaged.
Result<std::optional<SessionRow>> read_session_row(Database& database);
Result<void> write_session_row(Database& database, const SessionRow& row);

/// The row, if this is its page.
std::optional<SessionRow> session_row_in(ByteView page, std::uint64_t page_number);
/// As it is in the file itself.
Result<std::optional<SessionRow>> raw_session_row(Database& database, std::size_t page_size);

} // namespace stele::detail
