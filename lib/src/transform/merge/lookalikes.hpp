// Recognising entities by what they hold. A merge of stele 1 renumbered without a record, so this
// is all that there is to go by in the files that it wrote.
#pragma once

#include <stele/snapshot.hpp>

namespace stele::detail {

struct Lookalike {
    Entity before;
    Entity after;
    /// They share a string, such as a name or a GUID, and not just equal values.
    bool by_string = false;
};

/// The pairs in different slots that share a string or all their values with each other, and with
/// no other entity of either world. They ascend by `before`.
std::vector<Lookalike> lookalikes(const Snapshot& before, const Snapshot& after);

} // namespace stele::detail
