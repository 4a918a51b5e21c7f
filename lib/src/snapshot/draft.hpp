// What a builder has been told. Values are packed as they arrive, so a draft is hardly bigger than
// its snapshot.
#pragma once

#include "snapshot/state.hpp"
#include "snapshot/values.hpp"
#include "types/slot_array.hpp"

#include <stele/builder.hpp>

namespace stele::detail {

struct Item {
    Entity owner;
    Entity target;
    std::size_t at = 0;
    std::size_t large = 0;
};

struct SourceOrder {
    std::vector<Entity> sources;
    SnapshotBuilder::Strangers strangers;
};

/// All that was given for one type.
struct Pile {
    DeclarationRef declared;
    Packed values{};
    std::vector<Item> items{};
    std::map<Entity, SourceOrder> orders{};

    [[nodiscard]] Cell cell(const Item& item) const {
        return values.cell(declared->type, item.at, item.large);
    }

    Result<void> push(Entity owner, Entity target, const Value& value) {
        const Item item{owner, target, values.bytes.size(), values.large.size()};
        if (const auto fault = pack_value(declared->type, value, values)) {
            return fault->error(declared->name, owner);
        }
        items.push_back(item);
        return {};
    }
};

struct Slot {
    std::uint32_t generation = 0;
    bool used = false;
};

struct Roster {
    std::vector<Entity> entities;
    SlotArray<Slot> slots;

    [[nodiscard]] bool alive(Entity entity) const {
        const Slot slot = slots.get(entity.index());
        return slot.used && slot.generation == entity.generation();
    }
};

struct RowOrder {
    struct Rank {
        std::uint32_t generation = 0;
        std::uint32_t rank = 0;
    };
    SlotArray<Rank> ranks;
    std::uint32_t count = 0;

    /// Listed entities first, then the rest by index.
    [[nodiscard]] std::uint64_t key(Entity entity) const {
        const Rank found = ranks.get(entity.index());
        return found.rank != 0 && found.generation == entity.generation()
                   ? found.rank
                   : std::uint64_t{1} << 32 | entity.index();
    }
};

struct Draft {
    std::shared_ptr<const Schema> schema;
    /// In the order of the schema's entries.
    std::vector<Pile> piles;
    Roster roster;
    std::map<std::string, RowOrder, std::less<>> aspects;
    std::map<std::uint32_t, Entity> free_slots;
};

/// Sorts a draft into tables, and leaves every rule that spans entities to the validator.
Result<Snapshot> assemble(const Draft& draft);

} // namespace stele::detail
