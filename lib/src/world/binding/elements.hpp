// Reaching all that a container holds, in the order in which it is saved.
#pragma once

#include "world/binding/plan.hpp"

namespace stele::detail {

/// The elements of an array or sequence, each in constant time. A linked list is walked once.
class Elements {
  public:
    Elements(const Plan& plan, void* object) : plan_(plan), object_(object) {
        if (plan.binding.each != nullptr) gather();
    }

    void* operator[](std::size_t index) const {
        return linked_.empty() ? plan_.element(object_, index) : linked_[index];
    }

  private:
    void gather();

    const Plan& plan_;
    void* object_;
    std::vector<void*> linked_;
};

struct KeyedEntry {
    void* key;
    /// Null in a set.
    void* value;
};

/// Of a map or set, in its own order.
std::vector<KeyedEntry> entries_of(const Plan& plan, void* object);

struct OrderedEntries {
    std::vector<KeyedEntry> entries;
    /// What was written to find the order. To write it again would double the time at each level of
    /// a recursive type.
    std::optional<SortedKeys> written{};
    /// For each entry its key in there, or a null row. It is empty if nothing was written.
    std::vector<Cell> cells{};
    /// Whether the values of a map follow those keys.
    bool has_values = false;
};

/// Of a multimap or multiset, in the order of the saved keys. Those that its comparison cannot tell
/// apart stay together and keep their order. In a hashed one, equal keys go by their values.
/// The saver must be one that does not commit.
OrderedEntries entries_in_saved_order(const Plan& plan, void* object, const Saver& saver);

} // namespace stele::detail
