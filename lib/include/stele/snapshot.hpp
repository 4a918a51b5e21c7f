#pragma once

#include <stele/schema.hpp>

namespace stele {

/// The game's own notes on a save. Files store them; the hash does not cover them.
using Metadata = std::map<std::string, std::string, std::less<>>;

struct Pair {
    Entity source;
    Entity target;
    /// An empty object for a tag relation.
    Value payload;
};

/// The entities that have exactly the same types in one aspect, in the order that queries visit
/// them.
struct Table {
    std::string aspect;
    /// Components, and the relations of which every row is a source.
    std::vector<const Declaration*> types;
    std::vector<Entity> entities;
};

struct Usage {
    /// Entities with the component, pairs of the relation, unread events, or 1 for a resource.
    std::size_t count = 0;
    /// In pages, before compression.
    std::size_t bytes = 0;
};

struct PageCount {
    std::size_t pages = 0;
    std::size_t bytes = 0;
};

/// A world's hash taken apart, so that peers can narrow a desync without sending a world. Two
/// snapshots have equal ones when their hashes are equal.
struct TypeHashes {
    struct Entry {
        Role role = Role::component;
        std::string name;
        /// A component's covers who has it and their values, but not where their rows are.
        std::uint64_t hash = 0;
        friend bool operator==(const Entry&, const Entry&) = default;
    };

    /// Of who is alive.
    std::uint64_t entities = 0;
    /// Of the order of rows, and of the generations of free slots.
    std::uint64_t layout = 0;
    /// Those in use, by role and then name.
    std::vector<Entry> types;

    friend bool operator==(const TypeHashes&, const TypeHashes&) = default;
};

/// The types whose hashes differ, or that only one side uses.
[[nodiscard]] std::vector<TypeHashes::Entry> differing_types(const TypeHashes& a,
                                                             const TypeHashes& b);

namespace detail {
struct Origins;
struct State;
struct SnapshotAccess;
} // namespace detail

/// A world at one moment: immutable, cheap to copy, and safe to read from any thread. It needs none
/// of the game's code, so types go by name; a name that the schema lacks is a `UsageError`.
///
/// The first read by entity builds an index, at a cost in proportion to the world.
class Snapshot {
  public:
    /// No types and no entities.
    Snapshot();

    /// Equal for two worlds when they will behave the same, on any platform.
    [[nodiscard]] std::uint64_t hash() const;
    /// It reads every component, so it is for when two hashes have turned out to differ.
    [[nodiscard]] TypeHashes type_hashes() const;
    /// The number of living entities.
    [[nodiscard]] std::size_t size() const;
    /// Its types are all run-time types, so `World(snapshot.schema())` can hold any snapshot.
    [[nodiscard]] const Schema& schema() const;

    [[nodiscard]] const Metadata& metadata() const;
    [[nodiscard]] Snapshot with_metadata(Metadata metadata) const;

    [[nodiscard]] bool alive(Entity entity) const;
    /// By ascending index.
    [[nodiscard]] std::vector<Entity> entities() const;
    /// An entity's components, and the relations of which it is a source, in the order of their
    /// names.
    [[nodiscard]] std::vector<const Declaration*> types(Entity entity) const;
    /// Nothing when the entity is dead or lacks the component.
    [[nodiscard]] std::optional<Value> get(Entity entity, std::string_view component) const;
    /// As `World::get_field`. It decodes only the field that the path starts with.
    [[nodiscard]] std::optional<Value> get_field(Entity entity, std::string_view component,
                                                 std::string_view path) const;
    [[nodiscard]] Value resource(std::string_view name) const;
    /// In the order of the source's targets.
    [[nodiscard]] std::vector<Pair> pairs(std::string_view relation, Entity source) const;
    [[nodiscard]] std::vector<Entity> sources(std::string_view relation, Entity target) const;
    /// The living entities that have sources, by ascending index.
    [[nodiscard]] std::vector<Entity> all_targets(std::string_view relation) const;

    /// A reader's unread events, oldest first, as the JSON form has them.
    [[nodiscard]] std::vector<Value> unread(std::string_view reader) const;

    [[nodiscard]] std::vector<Table> tables() const;
    /// For each free slot whose generation is not 0, the handle that it will give out next.
    [[nodiscard]] std::vector<Entity> free_slots() const;
    [[nodiscard]] Usage usage(Role role, std::string_view name) const;
    /// The pages that this snapshot holds, less those whose memory it shares with `other`.
    [[nodiscard]] PageCount pages(const Snapshot& other = {}) const;

  private:
    friend struct detail::SnapshotAccess;
    explicit Snapshot(std::shared_ptr<const detail::State> state) : state_(std::move(state)) {}

    std::shared_ptr<const detail::State> state_;
    std::shared_ptr<const Metadata> metadata_;
    std::shared_ptr<const detail::Origins> origins_;
};

/// Checks every invariant. Whatever is loaded, built or saved goes through this already.
Result<void>(verify)(const Snapshot& snapshot);

} // namespace stele
