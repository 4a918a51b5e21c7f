// The one way to make a snapshot from another, or from nothing.
//
// An editor packs and notes what it is told, and never changes its base. `commit` writes and
// validates only the ranges that the edits touch, and shares the others with the base. It keeps the
// rules that span entities by construction, or checks them for the pairs that it touches.
#pragma once

#include "snapshot/edit/slot_edits.hpp"
#include "snapshot/pages/values.hpp"

#include <stele/limits.hpp>

#include <functional>

namespace stele::detail {

/// A value, a pair or an event that an editor was given.
struct Edit {
    /// The `at` of one that only takes away what the base has.
    static constexpr std::size_t removal = SIZE_MAX;

    /// Null for a resource or an event.
    Entity owner;
    Entity target;
    /// Where it starts in `TypeEdits::values`.
    std::size_t at = removal;
    std::size_t large = 0;
    /// If not 0, it stands for so many of the owner's pairs in the base, from the position `at` on.
    std::size_t kept = 0;
};

/// All that an editor was given for one type of its schema.
struct TypeEdits {
    DeclarationRef type;
    /// The type of the base whose values it starts with; null for none.
    const Declaration* kept = nullptr;
    Packed values{};
    std::vector<Edit> edits{};
    /// The targets whose sources are to be ordered even if they are the same ones.
    Entities reordered{};

    [[nodiscard]] Cell cell(const Edit& edit) const {
        return type->type.is_tag() ? Cell() : values.cell(type->type, edit.at, edit.large);
    }
};

/// Which dead handles move a free slot past their generation, so that they stay dead.
enum class DeadHandles : std::uint8_t {
    /// The targets of pairs.
    targets,
    all,
    /// All, except in the slots that were given to `set_free`.
    unless_set,
};

class Editor {
  public:
    /// With `limits`, values count against them as they arrive.
    explicit Editor(Snapshot base, const std::optional<Limits>& limits = std::nullopt);

    SlotEdits slots;
    DeadHandles dead_handles = DeadHandles::targets;
    /// These get a table or a list of sources whose members have changed, and return those that
    /// come first in it. The others follow by ascending index.
    std::function<Entities(const Table&)> order_rows;
    std::function<Entities(const Declaration& relation, Entity target, const Entities& sources)>
        order_sources;

    /// Comes before any value, with an unbound schema. A type keeps the values of the base's type
    /// of its name, if `can_keep` says so, and otherwise starts with none.
    void set_schema(std::shared_ptr<const Schema> schema);
    [[nodiscard]] const Schema& schema() const { return *schema_; }
    static bool can_keep(const Declaration& from, const Declaration& to) {
        return from.type == to.type && from.options == to.options;
    }
    /// Makes a type keep the values of another, or with null none.
    void keep(const Declaration& type, const Declaration* from) { edits_of(type).kept = from; }

    // What an owner is given of a type takes the place of all that it had: a source needs all its
    // pairs, in order, and a reader all its events. A failed call changes nothing.

    Result<void> set(const Declaration& type, Entity owner, const Value& value) {
        return link(type, owner, {}, value);
    }
    Result<void> link(const Declaration& type, Entity source, Entity target, const Value& payload);
    /// Either of those, from a value in the page format.
    void copy(const Declaration& type, Entity owner, Entity target, Cell value);
    /// Gives a source some of the pairs that it has in the base, each at most once. Their pages are
    /// shared where they can be. The relation keeps its values and is not exclusive, and the
    /// source's slot is not touched.
    void keep_pairs(const Declaration& type, Entity source, std::size_t first, std::size_t count) {
        edits_of(type).edits.push_back({source, {}, first, 0, count});
    }
    /// Leaves the owner with only what it is given.
    void remove(const Declaration& type, Entity owner) {
        edits_of(type).edits.push_back({owner, {}});
    }

    /// These have a table of the base or a list ordered, even if its members stay the same.
    void reorder(const Section& table) { reordered_.insert(&table); }
    void reorder(const Declaration& relation, Entity target) {
        edits_of(relation).reordered.push_back(target);
    }

    /// The result is valid, and has the metadata and origins of the base.
    [[nodiscard]] Result<Snapshot> commit() const;

    [[nodiscard]] const Snapshot& base() const { return slots.base(); }
    [[nodiscard]] const std::optional<Limits>& limits() const { return limits_; }
    /// In the order of the schema's entries.
    [[nodiscard]] std::span<const TypeEdits> types() const { return types_; }
    [[nodiscard]] bool is_reordered(const Section& table) const {
        return reordered_.contains(&table);
    }

  private:
    TypeEdits& edits_of(const Declaration& type);

    std::optional<Limits> limits_;
    /// What is left of `max_bytes`.
    std::uint64_t room_;
    std::shared_ptr<const Schema> schema_;
    std::vector<TypeEdits> types_;
    std::set<const Section*> reordered_;
};

} // namespace stele::detail
