// Which version of the format a journal has, and bringing it to the latest.
#pragma once

#include "journal/sqlite/database.hpp"

namespace stele::detail {

/// 0 for an empty file. The tables must be those of that version.
Result<std::size_t> checked_version(Database& database);

/// Makes an empty file an empty journal, in one transaction.
Result<void> create_tables(Database& database);

/// Within the caller's transaction. It writes the first page even if there is nothing to migrate.
Result<void> migrate_tables(Database& database);

} // namespace stele::detail
