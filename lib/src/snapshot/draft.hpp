// What a builder has been told. Values are packed as they arrive, so a draft is hardly bigger than
// its snapshot.
#pragma once

#include "snapshot/slot_map.hpp"
#include "snapshot/state.hpp"
#include "snapshot/values.hpp"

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
        static constexpr std::byte empty{};
        return declared->type.is_tag() ? Cell{&empty, {}}
                                       : values.cell(declared->type, item.at, item.large);
    }

    Result<void> push(Entity owner, Entity target, const Value& value,
                      std::uint64_t* room = nullptr) {
        const Item item{owner, target, values.bytes.size(), values.large.size()};
        if (const auto fault = pack_value(declared->type, value, values, room)) {
            return fault->error(declared->name, owner);
        }
        items.push_back(item);
        return {};
    }

    /// A value that is in the page format already.
    void copy(Entity owner, Entity target, Cell value) {
        items.push_back({owner, target, values.bytes.size(), values.large.size()});
        if (declared->type.is_tag()) return;
        RowWriter out(values);
        out.copy(out.append(row_size(declared->type)), declared->type, value);
    }
};

struct Slot {
    std::uint32_t generation = 0;
    bool used = false;

    [[nodiscard]] bool holds(Entity entity) const {
        return used && generation == entity.generation();
    }
};

struct Roster {
    std::vector<Entity> entities;
    SlotMap<Slot> slots;

    [[nodiscard]] bool alive(Entity entity) const {
        return slots.get(entity.index()).holds(entity);
    }
};

struct Draft {
    /// The schema must be unbound.
    explicit Draft(std::shared_ptr<const Schema> described);

    /// Null when there is no such type.
    Pile* pile(Role role, std::string_view name);
    /// The entity must be one that can be saved, in a slot that is not in use.
    void enrol(Entity entity) {
        roster.slots[entity.index()] = {entity.generation(), true};
        roster.entities.push_back(entity);
    }
    /// See `SnapshotBuilder::order_rows`.
    void order_rows(std::span<const Entity> entities, std::string_view aspect);

    std::shared_ptr<const Schema> schema;
    /// In the order of the schema's entries.
    std::vector<Pile> piles;
    Roster roster;
    /// For each aspect, the entities that come first in its tables.
    std::map<std::string, std::vector<Entity>, std::less<>> aspects;
    std::map<std::uint32_t, Entity> free_slots;
    /// Whether dead handles add to those.
    bool implies_free_slots = true;
    /// Of a draft whose values come from outside.
    std::optional<Limits> limits;
    /// What is left of `max_bytes`.
    std::uint64_t room = UINT64_MAX;
};

/// Of the pile's last value, or of zero; null when that would take more than `room`.
SectionRef build_resource(const Pile& pile, std::uint64_t& room);

SectionRef build_unread(const Pile& pile);
/// The column of a relation, from pairs that ascend by source.
Column write_pairs(const Type& row, const Pile& pile, std::size_t count,
                   FunctionRef<PairHead(std::size_t)> head,
                   FunctionRef<const Item&(std::size_t)> item);

/// Sorts a draft into tables, and leaves every rule that spans entities to the validator.
Result<Snapshot> assemble(const Draft& draft);

} // namespace stele::detail
