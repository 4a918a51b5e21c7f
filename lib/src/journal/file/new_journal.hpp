#pragma once

#include "journal/sqlite/database.hpp"
#include "store/files.hpp"

namespace stele::detail {

/// Makes a journal at `to`, whole or not at all, and replaces no file. `fill` writes the rows,
/// within one transaction, and names the files in its own errors.
Result<void> write_new_journal(const Path& to, FunctionRef<Result<void>(Database&)> fill);

} // namespace stele::detail
