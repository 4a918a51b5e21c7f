// A save, type by type, while it is being evolved.
//
// A type's values stay in the snapshot's pages until a migration asks for them. Then its sheet is
// opened, and from there on only the sheet counts. No sheet holds a dead owner.
#pragma once

#include "evolve/conformer.hpp"
#include "evolve/pair_sheet.hpp"
#include "evolve/tenants.hpp"

#include <stele/migration.hpp>

namespace stele::detail {

struct Sheet {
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
    PairSheet pairs{};
    std::vector<Value> events{};

    /// For the values that migrations give.
    std::optional<Conformer> renamer{};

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

class Sheets {
  public:
    Sheets(const Snapshot& saved, const Evolution& evolution)
        : snapshot(saved), how(evolution), origins(evolution.schema) {}

    /// Makes a sheet for each type of the save and each resource of the schema.
    Result<void> match();
    Result<void> run(const Migrate& step) {
        Migration migration(*this);
        const Origins::Checking checking(origins);
        return step(migration);
    }

    /// By any name that the type has had.
    Sheet& find(Role role, std::string_view name);
    /// The same for a migration: a `UsageError` if neither the save nor the schema knows the name.
    Sheet& named(Role role, std::string_view name);
    /// `named`, with its values read.
    Sheet& open(Role role, std::string_view name);
    /// Throws that `UsageError`, for a name that was looked for in these roles.
    [[noreturn]] void refuse_name(std::string_view name, std::span<const Role> among) const;
    /// For values of `typed`, which the schema must declare.
    Conformer conformer(const Sheet& typed, const Type* from, Conformer::Mode mode);
    /// With present names, so that later migrations see it as they do saved values.
    Value with_present_names(Sheet& sheet, Value value);
    /// The type of a stored sheet's values; for a reader, that of the payloads in its events.
    [[nodiscard]] const Type* saved_values(const Sheet& sheet) const;
    Tenants& tenants();
    void despawn(Entity entity);
    /// Takes away all its values.
    void drop(Sheet& sheet);

    const Snapshot& snapshot;
    const Evolution& how;
    Notes notes;
    Origins origins;
    /// Whether an entity, a component or a pair may have come, gone or moved, or may have to.
    bool restructured = false;
    /// What a migration is visiting, for its errors.
    std::pair<const Sheet*, Entity> visited;
    /// Relations come before readers.
    std::map<std::pair<Role, std::string>, Sheet> all;

  private:
    Result<void> match(const Declaration& saved, bool stored);
    void read_into(Sheet& sheet);

    std::optional<Tenants> tenants_;
    /// The old names that a migration uses are no news.
    Notes unreported_;
};

} // namespace stele::detail
