// The long lists of targets whose shifts are put off until something reads them.
//
// A pair that is removed from such a list leaves a hole, and one that is moved stays where it is.
// Laying the list out again costs as much as a few dozen shifts. So after a reader that came too
// soon for the wait to pay, shifts are made at once for a while.
#pragma once

#include "world/relations/ranked_list.hpp"

#include <atomic>
#include <mutex>
#include <optional>
#include <unordered_map>

namespace stele::detail {

struct WaitingList {
    /// The positions of its pairs in their true order, once any has been moved.
    std::optional<RankedList> order;
    /// Pairs from this position on have been appended since `order` was brought up to date.
    std::uint32_t listed = 0;
    std::size_t changes = 0;
};

struct Backlog {
    /// By block.
    std::unordered_map<void*, WaitingList> lists;
    /// How many long shifts are made at once before a list waits again.
    std::size_t eager_shifts = 0;
    /// Of the readers that find it set, the one that gets the mutex lays the lists out.
    std::atomic<bool> waiting = false;
    std::mutex mutex;
};

} // namespace stele::detail
