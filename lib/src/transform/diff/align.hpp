#pragma once

#include "schema/list.hpp"

namespace stele::detail {

/// A stretch of the old list, and the one that stands for it in the new. One of them may be empty.
struct Hunk {
    std::size_t old_first = 0;
    std::size_t old_end = 0;
    std::size_t new_first = 0;
    std::size_t new_end = 0;
};

/// The fewest removals and insertions that lead from one list to the other, by Myers' method. Past
/// a thousand of them, it is one hunk between the common start and end.
std::vector<Hunk> align(const ListView& before, const ListView& after);

} // namespace stele::detail
