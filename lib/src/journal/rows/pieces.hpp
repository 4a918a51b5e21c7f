// Long values, as rows of the table `pieces`.
//
// SQLite leaves the rest of a page empty when the next row does not fit, and refuses a value of
// 10^9 bytes. So the bulk of a value goes into pieces whose sizes fill pages, and its column holds
// a stub: where the pieces are, and the bytes that are left over.
#pragma once

#include "journal/sqlite/database.hpp"

#include <stele/tick.hpp>

namespace stele::detail {

inline constexpr int journal_page_size = 4096;

using UseBytes = FunctionRef<Result<void>(ByteView)>;
/// For a read that is only to check a checksum.
inline constexpr auto use_nothing = [](ByteView) { return Result<void>(); };

/// Returns what the value's column is to hold. `value` must not start with a zero byte.
Result<Bytes> write_pieces(Database& database, Tick tick, ByteView value);

/// Calls `use` with the value that a column stands for. Whether that is sound is for its checksum.
Result<void> join_pieces(Database& database, ByteView column, UseBytes use);

/// The size of that value. `column` can be left empty if it has 600 bytes or more, which no stub
/// has.
std::uint64_t joined_size(ByteView column, std::uint64_t column_size);

/// How many of the pieces that a column names are there, and of its tick.
Result<std::uint64_t> count_pieces(Database& database, Tick tick, ByteView column);

/// `sql` gives a tick and a column, for ticks from its first parameter to before its second.
Result<void> drop_pieces(Database& database, std::string_view sql, TickRange ticks);

} // namespace stele::detail
