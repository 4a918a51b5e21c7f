// How the kinds of file are told apart.
#pragma once

#include "base/support.hpp"

namespace stele::detail {

inline constexpr std::string_view binary_signature = "\x89STELE\r\n";
inline constexpr std::string_view delta_signature = "\x89SD\n";
inline constexpr std::string_view sqlite_signature{"SQLite format 3\0", 16};
/// The write-ahead log beside a journal.
inline constexpr std::string_view wal_signature = "\x37\x7F\x06";
/// At byte 68 of a journal, as SQLite's application id.
inline constexpr std::string_view journal_signature = "STEL";
inline constexpr std::size_t sqlite_header_size = 100;

/// The same for a database that `export_world` or `export_journal` wrote.
inline constexpr std::string_view export_signature = "STEX";

/// By its first `sqlite_header_size` bytes.
inline bool is_export(std::string_view start) {
    return start.size() >= sqlite_header_size && start.starts_with(sqlite_signature) &&
           start.substr(68).starts_with(export_signature);
}

/// Says what `bytes` are, when they are not `wanted`.
Error wrong_kind(ByteView bytes, std::string_view wanted);

Error newer_format(std::uint64_t found, std::uint64_t newest_known);

} // namespace stele::detail
