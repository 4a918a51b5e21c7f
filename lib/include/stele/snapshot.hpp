/// @file
/// An immutable copy of a world.
#pragma once

#include <stele/schema.hpp>

namespace stele {

/// The game's own notes about a save, such as a title. Files store them, but the hash does not
/// cover them.
using Metadata = std::map<std::string, std::string, std::less<>>;

/// One pair of a relation, as `Snapshot::pairs` returns it.
struct Pair {
    Entity source;
    Entity target;
    /// The pair's payload, which is an empty object for a tag relation.
    Value payload;
};

/// The entities that have exactly the same types in one aspect, in the order that queries visit
/// them.
struct Table {
    std::string aspect;
    /// The table's components, and the relations in which every entity of the table is a source.
    std::vector<const Declaration*> types;
    std::vector<Entity> entities;
};

/// How much of a snapshot one type takes up; see `Snapshot::usage`.
struct Usage {
    /// The number of entities with a component, pairs of a relation, or unread events of a reader.
    /// It is 1 for a resource.
    std::size_t count = 0;
    /// The size of the type's pages, before compression.
    std::size_t bytes = 0;
};

/// A number of pages and their total size; see `Snapshot::pages`.
struct PageCount {
    std::size_t pages = 0;
    std::size_t bytes = 0;
};

/// A separate hash for each part of a world. Peers can exchange these to narrow down a desync
/// without sending a whole world. Snapshots with equal hashes have equal `TypeHashes`.
struct TypeHashes {
    /// The hash of one type's data.
    struct Entry {
        Role role = Role::component;
        std::string name;
        /// For a component, this covers which entities have it and their values, but not the order
        /// of their rows.
        std::uint64_t hash = 0;
        friend bool operator==(const Entry&, const Entry&) = default;
    };

    /// The hash of the set of living entities.
    std::uint64_t entities = 0;
    /// The hash of the order of rows, and of the generations of free slots.
    std::uint64_t layout = 0;
    /// The types that are in use, sorted by role and then by name.
    std::vector<Entry> types;

    friend bool operator==(const TypeHashes&, const TypeHashes&) = default;
};

/// Returns the types whose hashes differ, or that only one side uses.
[[nodiscard]] std::vector<TypeHashes::Entry> differing_types(const TypeHashes& a,
                                                             const TypeHashes& b);

namespace detail {
struct Origins;
struct State;
struct SnapshotAccess;
} // namespace detail

/// An immutable copy of a world at one moment. Get it from `World::snapshot` or `load`. It is cheap
/// to copy, and any thread can read it.
///
/// A snapshot needs none of the game's code, so you refer to types by name. A name that the schema
/// lacks throws `UsageError`.
///
/// The first read by entity builds an index, which takes time in proportion to the size of the
/// world.
class Snapshot {
  public:
    /// Makes a snapshot with no types and no entities.
    Snapshot();

    /// Returns a hash that covers all saved state, so two worlds with the same hash behave the
    /// same. It is the same on every platform.
    [[nodiscard]] std::uint64_t hash() const;
    /// Returns a separate hash for each type. This reads every component, so call it only after two
    /// hashes have turned out to differ.
    [[nodiscard]] TypeHashes type_hashes() const;
    /// The number of living entities.
    [[nodiscard]] std::size_t size() const;
    /// Returns the saved schema. All its types are run-time types, so `World(snapshot.schema())`
    /// can restore any snapshot.
    [[nodiscard]] const Schema& schema() const;

    [[nodiscard]] const Metadata& metadata() const;
    /// Returns a snapshot of the same state, with its metadata replaced.
    [[nodiscard]] Snapshot with_metadata(Metadata metadata) const;

    [[nodiscard]] bool alive(Entity entity) const;
    /// Returns the living entities, by ascending index.
    [[nodiscard]] std::vector<Entity> entities() const;
    /// Returns an entity's components and the relations in which it is a source, sorted by name.
    [[nodiscard]] std::vector<const Declaration*> types(Entity entity) const;
    /// Returns a component's value, or nothing if the entity is dead or lacks the component.
    [[nodiscard]] std::optional<Value> get(Entity entity, std::string_view component) const;
    /// Reads one field by its path, as `World::get_field` does. It decodes only the field that the
    /// path starts with.
    [[nodiscard]] std::optional<Value> get_field(Entity entity, std::string_view component,
                                                 std::string_view path) const;
    [[nodiscard]] Value resource(std::string_view name) const;
    /// Returns the source's pairs, in the order of its targets.
    [[nodiscard]] std::vector<Pair> pairs(std::string_view relation, Entity source) const;
    [[nodiscard]] std::vector<Entity> sources(std::string_view relation, Entity target) const;
    /// Returns the living entities that have at least one source in the relation, by ascending
    /// index.
    [[nodiscard]] std::vector<Entity> all_targets(std::string_view relation) const;

    /// Returns a reader's unread events, oldest first, in the shape that the JSON format gives
    /// them.
    [[nodiscard]] std::vector<Value> unread(std::string_view reader) const;

    [[nodiscard]] std::vector<Table> tables() const;
    /// Returns the handle that each free slot will give out next. It omits the slots whose next
    /// generation is 0.
    [[nodiscard]] std::vector<Entity> free_slots() const;
    [[nodiscard]] Usage usage(Role role, std::string_view name) const;
    /// Counts this snapshot's pages, except for those whose memory it shares with `other`.
    [[nodiscard]] PageCount pages(const Snapshot& other = {}) const;

  private:
    friend struct detail::SnapshotAccess;
    explicit Snapshot(std::shared_ptr<const detail::State> state) : state_(std::move(state)) {}

    std::shared_ptr<const detail::State> state_;
    std::shared_ptr<const Metadata> metadata_;
    std::shared_ptr<const detail::Origins> origins_;
};

/// Checks every invariant of a snapshot. Loading, building and saving already do this.
Result<void>(verify)(const Snapshot& snapshot);

} // namespace stele
