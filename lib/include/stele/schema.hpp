#pragma once

#include <stele/detail/containers.hpp>
#include <stele/fields.hpp>
#include <stele/type.hpp>
#include <stele/value.hpp>

namespace stele {

/// What a type is declared as. Each role has names of its own. The numbers are part of the file
/// format.
enum class Role : std::uint8_t { component, relation, resource, input };
inline constexpr std::array roles{Role::component, Role::relation, Role::resource, Role::input};

/// What becomes of a pair when its target is despawned. The numbers are part of the file format.
enum class Cleanup : std::uint8_t {
    release, ///< The pair goes and the source lives.
    cascade, ///< The source is despawned too.
    ignore,  ///< The pair stays, with its dead target.
};

[[nodiscard]] std::string_view to_string(Role role);
[[nodiscard]] std::string_view to_string(Cleanup cleanup);

struct ComponentOptions {
    /// The set of tables that holds the type. Empty is the main aspect.
    std::string aspect{};
};

struct RelationOptions {
    /// A source has at most one target; adding another replaces it.
    bool exclusive = false;
    /// Both sides keep their order across removals, and pairs can be placed and moved.
    bool ordered = false;
    bool allow_self = false;
    Cleanup on_target_despawn = Cleanup::release;
    std::string aspect{};
    friend bool operator==(const RelationOptions&, const RelationOptions&) = default;
};

/// One named type of a schema, as files store it.
struct Declaration {
    Role role = Role::component;
    std::string name;
    /// Always a struct: that of a relation's payload, and without fields for a tag.
    Type type{};
    /// Only a relation has any of these, except `aspect`, which an input alone lacks.
    RelationOptions options{};
    friend bool operator==(const Declaration&, const Declaration&) = default;
};

/// A declaration, without its role and name, in the shape of the JSON form.
[[nodiscard]] Value describe(const Declaration& declaration);
/// The same as one readable line.
[[nodiscard]] std::string to_string(const Declaration& declaration);

namespace detail {

struct SchemaEntry {
    std::shared_ptr<const Declaration> declaration;
    /// Zero and null for a run-time type.
    TypeKey key;
    const Storable* storable = nullptr;
};

struct SchemaAccess;

} // namespace detail

/// The types of a world, under the names that files know them by. The order of the calls means
/// nothing. A name or a C++ type given twice in one role is a `UsageError`.
class Schema {
  public:
    template <class T> Schema& component(std::string name, const ComponentOptions& options = {}) {
        return bind<T>({Role::component, std::move(name), {}, {.aspect = options.aspect}});
    }
    /// An empty `T` makes a tag relation; any other is the payload of each pair.
    template <class T> Schema& relation(std::string name, RelationOptions options = {}) {
        static_assert(std::is_trivially_copyable_v<T>,
                      "stele: a relation's payload must be trivially copyable");
        return bind<T>({Role::relation, std::move(name), {}, std::move(options)});
    }
    /// Every world has one value of each resource, at first `T{}`.
    template <class T> Schema& resource(std::string name) {
        return bind<T>({Role::resource, std::move(name)});
    }
    /// What a journal can record as the cause of a tick.
    template <class T> Schema& input(std::string name) {
        return bind<T>({Role::input, std::move(name)});
    }

    /// Run-time types, for scripts and mods. A type that is not a struct becomes one with the
    /// single field `value`, as a C++ type does.
    Schema& component(std::string name, const Type& type = {},
                      const ComponentOptions& options = {});
    Schema& relation(std::string name, const Type& payload = {}, RelationOptions options = {});
    Schema& resource(std::string name, const Type& type);
    Schema& input(std::string name, const Type& type);
    /// The same for a description that came from data: a bad one is an error, not a `UsageError`.
    Result<void> declare(Declaration declaration);

    /// The game's own number for its set of types. Files store it; the hash does not cover it.
    [[nodiscard]] std::uint32_t version() const { return version_; }
    Schema& set_version(std::uint32_t version) {
        version_ = version;
        return *this;
    }

    /// Null when there is none.
    [[nodiscard]] const Declaration* find(Role role, std::string_view name) const;
    /// In the order of their names.
    [[nodiscard]] std::vector<const Declaration*> declarations(Role role) const;

    /// Whether files would store the same for both.
    friend bool operator==(const Schema& a, const Schema& b);

  private:
    friend struct detail::SchemaAccess;

    template <class T> Schema& bind(Declaration declaration) {
        static_assert(std::is_same_v<T, std::remove_cvref_t<T>>,
                      "stele: declare a type without const or &");
        return bind(std::move(declaration), detail::type_key<T>(), detail::storable_of<T>);
    }
    Schema& bind(Declaration declaration, detail::TypeKey key, const detail::Storable& storable);
    Schema& require(Declaration declaration);
    Result<void> insert(Declaration declaration, detail::TypeKey key,
                        const detail::Storable* storable);

    /// Sorted by name, then role.
    std::vector<detail::SchemaEntry> entries_;
    std::uint32_t version_ = 0;
};

/// The `schema` of the JSON form.
[[nodiscard]] Value describe(const Schema& schema);

} // namespace stele
