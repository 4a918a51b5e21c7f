// A save, type by type, while it is being evolved.
//
// A type's values stay in the snapshot's pages until a migration asks for them. Then they are
// opened as dynamic values, and from there on only those count. None of them has a dead owner.
#pragma once

#include "snapshot/edit/editor.hpp"
#include "transform/migrate/evolve.hpp"
#include "transform/migrate/pair_values.hpp"
#include "transform/migrate/spawns.hpp"
#include "transform/retype/retyper.hpp"

#include <stele/migration.hpp>

namespace stele::detail {

struct TypeState {
    Role role = Role::component;
    /// The present one.
    std::string name;
    /// Either or both can be null. `present` may be transient.
    const Declaration* saved = nullptr;
    const SchemaEntry* present = nullptr;
    /// Whether the snapshot has values of it.
    bool stored = false;
    bool open = false;
    bool dropped = false;
    /// The schema says so.
    bool removed = false;

    /// Components by entity, or a resource under null.
    std::map<Entity, Value> values{};
    PairValues pairs{};
    std::vector<Value> events{};

    /// For the values that migrations give.
    std::optional<Retyper> renamer{};

    [[nodiscard]] Value* find(Entity owner) {
        const auto found = values.find(owner);
        return found == values.end() ? nullptr : &found->second;
    }
    [[nodiscard]] bool in_use() const {
        return open ? !values.empty() || !pairs.empty() || !events.empty() : stored;
    }
    /// Null unless the schema declares it, and would save it.
    [[nodiscard]] const Declaration* declared() const {
        return present == nullptr || present->declaration->transient ? nullptr
                                                                     : present->declaration.get();
    }
    /// The module that saved it, or else the one that declares it. Empty for the game.
    [[nodiscard]] std::string_view owner() const {
        if (saved != nullptr) return saved->module;
        return present == nullptr ? std::string_view() : present->declaration->module;
    }
    [[nodiscard]] bool is_known() const {
        return saved != nullptr || present != nullptr || removed;
    }
    [[nodiscard]] RelationOptions options() const {
        return declared() != nullptr ? declared()->options
               : saved != nullptr    ? saved->options
                                     : RelationOptions();
    }
};

class Migrator {
  public:
    Migrator(const Snapshot& saved, const Evolution& evolution)
        : snapshot(saved), how(evolution), origins(evolution.schema), editor(saved) {}

    /// Makes a `TypeState` for each type of the save and each resource of the schema.
    Result<void> match();
    Result<void> run(const Migrate& step) {
        Migration migration(*this);
        const ValueOrigins::Checking checking(origins);
        return step(migration);
    }

    /// By any name that the type has had.
    TypeState& find(Role role, std::string_view name);
    /// The same for a migration: a `UsageError` if neither the save nor the schema knows the name.
    TypeState& named(Role role, std::string_view name);
    /// `named`, with its values read.
    TypeState& open(Role role, std::string_view name);
    /// Throws that `UsageError`, for a name that was looked for in these roles.
    [[noreturn]] void refuse_name(std::string_view name, std::span<const Role> among) const;
    /// For values of `to`, which the schema declares or the result carries.
    Retyper retyper(const Type* from, const Declaration& to, Retyper::Mode mode);
    /// With present names, so that later migrations see it as they do saved values.
    Value with_present_names(TypeState& state, Value value);
    /// The type of the stored values; for a reader, that of the payloads in its events.
    [[nodiscard]] const Type* saved_values(const TypeState& state) const;
    void despawn(Entity entity);
    /// Takes away all its values.
    void drop(TypeState& state);

    const Snapshot& snapshot;
    const Evolution& how;
    Notes notes;
    ValueOrigins origins;
    /// It has the spawns and despawns so far, and gets the values at the end.
    Editor editor;
    MigrationSpawns spawns;
    /// What a migration is visiting, for its errors.
    std::pair<const TypeState*, Entity> visited;
    /// Relations come before readers.
    std::map<std::pair<Role, std::string>, TypeState> all;

  private:
    Result<void> match(const Declaration& saved, bool stored);
    void read_into(TypeState& state);

    /// The old names that a migration uses are no news.
    Notes unreported_;
};

} // namespace stele::detail
