// The tables that recent spawns went to, so that the next with the same components goes straight
// there. The walk along the edges is slow, since each step waits for the one before.
#pragma once

#include "world/storage/aspect_tables.hpp"

namespace stele::detail {

class SpawnCache {
  public:
    struct Place {
        const TypeData* type;
        /// Any column for a type that needs no storage.
        const LiveColumn* column;
    };
    struct Entry {
        /// Of the aspect. After any other, `table` may be gone.
        std::uint64_t version = 0;
        LiveTable* table = nullptr;
        std::vector<Place> places;

        /// False unless edges lead to a table of these components. A type of another aspect has
        /// none.
        bool fill(const Aspect& main, std::span<TypeData* const> components) {
            version = 0;
            table = &main.root();
            for (const TypeData* type : components) {
                if (live(*type).adds_slowly) return false;
                table = table->edges.find(live(*type));
                if (table == nullptr) return false;
            }
            places.clear();
            for (const TypeData* type : components) {
                const bool stored = live(*type).objects.size() != 0;
                places.push_back({type, stored ? static_cast<LiveColumn*>(type->columns[table->id])
                                               : &table->ids});
            }
            version = main.version();
            return true;
        }
    };

    /// It may be that of other components.
    Entry& entry_for(const void* signature) {
        const auto address = reinterpret_cast<std::uintptr_t>(signature);
        return entries_[std::uint64_t{address} * 0x9E37'79B9'7F4A'7C15 >> 58];
    }

  private:
    std::array<Entry, 64> entries_;
};

} // namespace stele::detail
