// What the naive model knows of a world, as maps and vectors.
#pragma once

#include "model/subject.hpp"

#include <deque>
#include <map>

namespace model {

/// The sorted types of a table.
using Signature = std::vector<Type>;

struct Record {
    std::array<std::optional<Datum>, type_count> values;
    std::array<std::vector<Part>, type_count> targets;
    std::array<Entities, type_count> sources;
    /// The table that it is in, in each aspect.
    std::array<std::optional<Signature>, aspects.size()> seats;

    [[nodiscard]] bool has(Type type) const { return values[type] || !targets[type].empty(); }
};

struct State {
    [[nodiscard]] bool alive(Entity entity) const { return records.contains(entity); }
    /// An empty one for the dead.
    [[nodiscard]] const Record& record(Entity entity) const;
    /// A component, or the payload of a pair.
    [[nodiscard]] const Datum* find(Type type, Entity entity, Entity target = {}) const;
    [[nodiscard]] Datum* find(Type type, Entity entity, Entity target = {});
    [[nodiscard]] std::size_t count(bool local) const;

    /// Makes an entity that is in no table yet, in the lowest free slot.
    Entity take_slot(bool local);
    /// Takes it out of its tables too.
    void free_slot(Entity entity);
    /// Moves it to the end of the table for the types that it now has, unless it is there.
    void seat(Entity entity, Aspect aspect);
    void unseat(Entity entity, Aspect aspect);

    /// Whatever table it is in.
    [[nodiscard]] bool passes(const Filter& filter, Entity entity) const;
    [[nodiscard]] bool matches(const Filter& filter, Entity entity) const;
    [[nodiscard]] Entities select(const Filter& filter) const;
    [[nodiscard]] Entities ancestors(Type relation, Entity entity) const;
    [[nodiscard]] Entities descendants(Type relation, Entity entity) const;

    std::map<Entity, Record> records;
    /// By index, the generation that each free slot gives next. Higher slots were never used.
    std::map<std::uint32_t, std::uint32_t> free;
    std::array<std::map<Signature, Entities>, aspects.size()> tables;
    std::array<std::deque<Notice>, readers.size()> unread;
    Datum clock;
};

} // namespace model
