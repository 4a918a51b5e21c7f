#pragma once

#include "journal/read/reader.hpp"

namespace stele::detail {

/// For long work that has to see the journal at one moment, but must not hold up a recording.
///
/// With a write-ahead log that is one transaction. Without one, a transaction would keep a
/// recording from starting. So `work` then reads with no lock, and is called again if the file has
/// changed meanwhile: it has to undo what its last call did. Its errors are left unnamed.
Result<void> at_one_moment(const JournalReader& source,
                           FunctionRef<Result<void>(JournalReader&)> work);

} // namespace stele::detail
