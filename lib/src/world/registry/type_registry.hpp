// Which types a world has: the game's, and those that it carries for the save that it last
// restored.
//
// A type that leaves is kept inactive with its tables, empty, since queries remember both. It
// comes back if a later save has the very same one. The game never gets a handle to a carried type,
// so nothing can write to an inactive one.
//
// When a reload replaces one of the game's types, a switch makes its successor like any new type,
// and can be undone. Then `settle` moves the successor to the old type's address, at which handles
// point. A type with no successor is withdrawn: it stays inactive, with no code and no tables.
#pragma once

#include "world/registry/type_set.hpp"
#include "world/relations/relation_mask.hpp"
#include "world/storage/live_resource.hpp"
#include "world/storage/storage.hpp"

namespace stele::detail {

class TypeRegistry {
  public:
    /// It has no types until `switch_to`. It keeps `lookup` up to date for the inline paths.
    TypeRegistry(WorldData& lookup, Storage& storage, Observers& observers, Context context)
        : lookup_(lookup), storage_(storage), observers_(observers), context_(context) {}

    /// Null when there is none. It may be carried.
    [[nodiscard]] LiveType* find(Role role, std::string_view name) const;
    /// A `UsageError` when the game does not declare it.
    [[nodiscard]] LiveType& named(Role role, std::string_view name) const;
    /// Makes these the world's types, and returns the ones before. The caller must empty those that
    /// become inactive, or switch back.
    TypeSet switch_to(TypeSet next);

    /// Notes that the game has seen its present types. It must come before a switch that replaces
    /// any of them.
    void expose();
    /// The type that the last switch made in place of this inactive one, or null.
    [[nodiscard]] LiveType* successor(const LiveType& old) const;
    /// Whether `grown` declares a type that is withdrawn.
    [[nodiscard]] bool brings_back(const Schema& grown) const;

    struct Settled {
        std::vector<const LiveType*> changed_layouts;
        /// For the caller to destroy once the world is whole, since that runs the game's code.
        std::vector<std::unique_ptr<LiveType>> ended;
    };
    /// Leaves no inactive type that has code. Their tables must be empty.
    Settled settle();

    /// Finds a type whose layout has changed, for a library that declares it but whose code the
    /// world does not use.
    static std::uint64_t sharer_key(TypeKey key) { return key.address + key.name; }

    TypeSet schemas;
    /// A copy of `schemas.own` that stays where it is, for `World::schema`.
    Schema public_schema;
    /// In the order of the entries of `schemas.all`; null for an input.
    std::vector<std::unique_ptr<LiveType>> all;
    std::vector<std::unique_ptr<LiveType>> inactive;
    std::vector<LiveRelation*> relations;
    RelationMask masks;
    /// Whether any relation has `Cleanup::cascade`.
    bool cascades = false;
    std::vector<LiveResource*> resources;
    std::vector<LiveReader*> readers;

  private:
    std::unique_ptr<LiveType> make_type(const SchemaEntry& entry);
    std::unique_ptr<LiveType> take_type(const SchemaEntry& entry, bool carried,
                                        const LiveType* relation);
    void take_over(LiveType& old, LiveType& fresh);
    void index_keys();
    void index_types();

    WorldData& lookup_;
    Storage& storage_;
    Observers& observers_;
    Context context_;
};

/// Gives a world other types until the end of a scope, or for good.
class TypeSwitch : NonCopyable {
  public:
    TypeSwitch(TypeRegistry& registry, const TypeSet& types) : registry_(registry) {
        if (types.all != registry.schemas.all) before_ = registry.switch_to(types);
    }
    ~TypeSwitch() {
        if (before_) registry_.switch_to(std::move(*before_));
    }

    void keep() { before_.reset(); }

  private:
    TypeRegistry& registry_;
    std::optional<TypeSet> before_;
};

} // namespace stele::detail
