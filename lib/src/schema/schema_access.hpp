#pragma once

#include <stele/schema.hpp>

#include <algorithm>
#include <tuple>

namespace stele::detail {

using DeclarationRef = std::shared_ptr<const Declaration>;

/// The one order of types: by the bytes of their names, then by role.
inline bool comes_before(const Declaration& a, const Declaration& b) {
    return std::tie(a.name, a.role) < std::tie(b.name, b.role);
}

/// Whether the two have the same values and hash.
inline bool same_but_for_module(const Declaration& a, const Declaration& b) {
    const auto parts = [](const Declaration& one) {
        return std::tie(one.role, one.name, one.type, one.options, one.relation, one.transient);
    };
    return &a == &b || parts(a) == parts(b);
}

/// `the game` for an empty name, or `the module "fishing"`.
std::string module_text(std::string_view name);
Error name_taken(Role role, std::string_view name, std::string_view old_name);

/// That neither the game nor a module that both have is at a higher version in `saved`.
Result<void> check_not_newer(const Schema& saved, const Schema& known);
/// That no migration leads beyond the present version, and no saved type has a removed one's name.
Result<void> check_history(const Schema& schema);

/// Where the key of an index lies in its component.
struct KeyPlace {
    /// A part of the component's declaration.
    const Type* type;
    /// The position of each field or element on the way.
    std::vector<std::size_t> steps{};
    /// In its one spelling.
    std::string path{};
};
/// Fails unless the path leads to a value that is always there, and that can be a key.
Result<KeyPlace> find_key(const Declaration& component, std::string_view path);

struct SchemaAccess {
    static std::span<const SchemaEntry> entries(const Schema& schema) { return schema.entries_; }
    /// Null when there is none.
    static const SchemaEntry* find(const Schema& schema, Role role, std::string_view name);
    /// The same, by a present name or an old one.
    static const SchemaEntry* find_renamed(const Schema& schema, Role role, std::string_view name);
    static bool is_transient_aspect(const Schema& schema, std::string_view aspect) {
        const auto known = schema.aspects_.find(aspect);
        return known != schema.aspects_.end() && known->second != 0 &&
               std::ranges::any_of(schema.entries_, [&](const SchemaEntry& entry) {
                   return entry.declaration->transient &&
                          entry.declaration->options.aspect == aspect;
               });
    }
    /// Of a module, or with an empty name of the game.
    static std::optional<std::uint32_t> version_of(const Schema& schema, std::string_view name);
    static const Contributions& contributions(const Schema& schema);
    /// Whether it was made by `for_module`.
    static bool is_of_module(const Schema& schema) { return !schema.home_.empty(); }
    static const Migrations& migrations(const Schema& schema) { return schema.migrations_; }
    static std::span<const DeclaredIndex> indexes(const Schema& schema) { return schema.indexes_; }
    /// Unless the schema has an index on that key, which it then returns.
    static const DeclaredIndex* insert(Schema& schema, const DeclaredIndex& index);
    static const RemovedTypes& removed(const Schema& schema) { return schema.removed_; }
    /// From the types of a module, or with an empty name from the game's.
    static bool accepts_drops(const Schema& schema, std::string_view owner) {
        return std::ranges::any_of(schema.accepting_drops_, [&](const std::string& accepting) {
            return accepting.empty() || accepting == owner;
        });
    }
    /// As `declare`, but an empty module is the game's even in a module's schema.
    static Result<void> insert(Schema& schema, Declaration declaration) {
        return schema.insert(std::move(declaration), {}, nullptr);
    }
    /// Declares a C++ type, as the schema's templates do.
    static void bind(Schema& schema, Declaration declaration, TypeKey key,
                     const Storable& storable) {
        schema.bind(std::move(declaration), key, storable, nullptr);
    }
    /// With each saved component in `own_aspect`.
    static Schema in_own_aspects(Schema schema);
    /// For a module whose types are about to be declared.
    static Result<void> declare_module(Schema& schema, std::string name, std::uint32_t version) {
        return schema.declare_module(std::move(name), version);
    }
    /// What a snapshot gets: no transient types, and no pointer to the game's code, so that it can
    /// outlive a shared library.
    static Schema unbound(Schema schema);
};

/// Refuses a class whose layout has a hole where no listed field lies, and a container whose
/// comparison has state, at any depth. The type must not hold itself.
Result<void> check_no_unsaved_state(const Binding& binding);

} // namespace stele::detail
