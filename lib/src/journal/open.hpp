#pragma once

#include "journal/database.hpp"

namespace stele::detail {

/// The files of migrations/, in order. A journal's `user_version` is how many it has had.
std::span<const std::string_view> migrations();

/// A database that is a journal of this version: made, or brought up to date, unless `read_only`.
Result<Database> open_journal(const std::filesystem::path& path, bool read_only);

} // namespace stele::detail
