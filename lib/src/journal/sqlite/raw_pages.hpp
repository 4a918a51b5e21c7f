// A journal's pages, read without SQLite, which would first apply whatever lies beside the file.
// Any of them may be damaged or half written.
#pragma once

#include "journal/sqlite/database.hpp"

#include <stele/tick.hpp>

#include <optional>

namespace stele::detail {

std::uint64_t big_endian(ByteView bytes);

/// The fields of SQLite's first `sqlite_header_size` bytes.
struct FileHeader {
    /// If not, it is empty or damaged, and the rest means nothing.
    bool is_journal = false;
    bool in_wal_mode = false;
    std::size_t page_size = 0;
    std::uint64_t change_count = 0;
    std::uint64_t pages = 0;
    std::uint64_t version = 0;
};

FileHeader file_header_in(ByteView start);
Result<FileHeader> read_file_header(Database& database);

[[nodiscard]] bool is_page_size(std::uint64_t size);

/// Gives a page by its number, which starts at 1. One that is not there is empty.
using PageSource = FunctionRef<Result<Bytes>(std::uint64_t)>;

Result<Bytes> read_page(Database& database, std::size_t page_size, std::uint64_t number);

/// The root page of `extent`, which holds its row. Every commit that changes a tick writes it.
inline constexpr std::uint64_t extent_page = 7;

/// As much of a row's record as lies in this leaf page. Empty if it is not there.
ByteView record_in(ByteView page, std::uint64_t row);

/// From the first tick to the last. Empty if there are none, and nothing if it cannot be read.
Result<std::optional<TickRange>> raw_span(PageSource pages);
/// The hash of the tick's world, if it can be read.
Result<std::optional<std::uint64_t>> raw_hash(PageSource pages, Tick tick);

} // namespace stele::detail
