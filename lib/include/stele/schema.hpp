/// @file
/// Declaring the types of a world.
#pragma once

#include <stele/detail/build.hpp>
#include <stele/detail/containers.hpp>
#include <stele/detail/engines.hpp>
#include <stele/detail/flags.hpp>
#include <stele/detail/key_path.hpp>
#include <stele/detail/maps.hpp>
#include <stele/detail/pointers.hpp>
#include <stele/detail/times.hpp>
#include <stele/detail/tuples.hpp>
#include <stele/detail/unicode.hpp>
#include <stele/detail/variants.hpp>
#include <stele/fields.hpp>
#include <stele/type.hpp>
#include <stele/value.hpp>

#include <functional>

namespace stele {

/// What a type is declared as. Each role has its own set of names. The enum's numbers are part of
/// the file format.
enum class Role : std::uint8_t { component, relation, resource, input, reader };
/// Every `Role`, for use in loops.
inline constexpr std::array roles{Role::component, Role::relation, Role::resource, Role::input,
                                  Role::reader};

/// The name of the aspect that holds every type that names no other aspect. A `Declaration` stores
/// it as an empty string.
inline constexpr const char* main_aspect = "main";
/// Pass this as a type's aspect to give the type an aspect of its own, named after the type. Adding
/// or removing the type then moves no other component. The string is not printable, so it cannot
/// clash with a real aspect's name.
inline constexpr const char* own_aspect = "\town";

/// What happens to a pair when its target is despawned. The enum's numbers are part of the file
/// format.
enum class Cleanup : std::uint8_t {
    release, ///< The pair is removed, and the source stays alive.
    cascade, ///< The source is despawned too.
    ignore,  ///< The pair stays, and points to the dead target.
};

[[nodiscard]] std::string_view to_string(Role role);
[[nodiscard]] std::string_view to_string(Cleanup cleanup);

/// Settings for `Schema::component`.
struct ComponentOptions {
    /// The aspect, or separate set of tables, that stores the component. Empty means the main
    /// aspect.
    std::string aspect{};
};

/// Settings for `Schema::relation`.
struct RelationOptions {
    /// Each source has at most one target. Adding a second pair replaces the first.
    bool exclusive = false;
    /// Lists of targets and of sources keep their order when a pair is removed, and you can insert
    /// or move a pair to any position.
    bool ordered = false;
    /// Lets an entity be its own target.
    bool allow_self = false;
    /// What happens to a pair when its target is despawned.
    Cleanup on_target_despawn = Cleanup::release;
    /// The aspect whose tables record which entities are sources. Empty means the main aspect.
    std::string aspect{};
    friend bool operator==(const RelationOptions&, const RelationOptions&) = default;
};

/// One named type of a schema, as files store it.
struct Declaration {
    Role role = Role::component;
    std::string name;
    /// The description of the values, which is always a struct. For a relation it describes the
    /// payload, and for a reader the event. It has no fields for a tag, or for a transient type
    /// without a description.
    Type type{};
    /// A relation's options. Other roles use only `aspect`, and inputs and readers use none.
    RelationOptions options{};
    /// For a reader, the name of the relation that it reads.
    std::string relation{};
    /// Whether the type is in a transient aspect, or is a reader of such a relation. Snapshots
    /// leave transient types out.
    bool transient = false;
    /// The module (a mod or DLC) that the type belongs to, or empty for the game itself. The hash
    /// does not cover it.
    std::string module{};
    friend bool operator==(const Declaration&, const Declaration&) = default;
};

/// Returns a declaration as the JSON format stores it, without its role and name.
[[nodiscard]] Value describe(const Declaration& declaration);
/// Formats a declaration as one readable line, without its role and name.
[[nodiscard]] std::string to_string(const Declaration& declaration);

class Migration;

/// The version of each module, keyed by the module's name.
using Modules = std::map<std::string, std::uint32_t, std::less<>>;

namespace detail {

using Migrate = std::function<Result<void>(Migration&)>;
/// Migrations, keyed by their module and by the version that each upgrades to.
using Migrations = std::map<std::pair<std::string, std::uint32_t>, std::shared_ptr<const Migrate>>;
/// The types that were declared as removed, each with the fields that were listed for it.
using RemovedTypes = std::map<std::pair<Role, std::string>, std::vector<std::string>>;

struct DeclaredIndex {
    std::string component;
    /// The path to the key, or empty if the key is the whole component.
    std::string path;
    bool unique = false;
};

struct SchemaEntry {
    std::shared_ptr<const Declaration> declaration;
    /// Zero and null for a run-time type.
    TypeKey key;
    const Storable* storable = nullptr;
    /// Whether the declaration named an aspect, which may be the main one.
    bool owned = false;
};

struct Contributions;
struct SchemaAccess;
class BuildReplacement;

} // namespace detail

class TransientAspect;

/// Declares the types of a world, and the names that files store them under.
///
///     stele::Schema schema;
///     schema.component<Health>("Health").relation<ChildOf>("ChildOf", {.exclusive = true});
///     stele::World world(schema);
///
/// The order of the calls does not matter, with three exceptions: a reader comes after its
/// relation, an index after its component, and `was` directly after its type. Declaring a name or a
/// C++ type twice in the same role throws `UsageError`.
class Schema {
  public:
    /// Makes an empty schema for the game itself.
    Schema() = default;
    /// Makes an empty schema for a module, which is a mod or DLC with its own version and
    /// migrations. Add it to the game with `extend` or `World::extend`.
    [[nodiscard]] static Schema for_module(std::string name, std::uint32_t version,
                                           detail::Build build = detail::this_build());

    /// Declares a component. Describe `T` with `STELE_FIELDS` or an `Adapter`, unless it is an
    /// empty struct, which makes a tag.
    template <class T> Schema& component(std::string name, const ComponentOptions& options = {}) {
        return bind<T>({Role::component, std::move(name), {}, {.aspect = options.aspect}});
    }
    /// Declares a relation. An empty `T` makes a tag relation. Any other `T` is the payload of each
    /// pair, and must be trivially copyable.
    template <class T> Schema& relation(std::string name, RelationOptions options = {}) {
        static_assert(std::is_trivially_copyable_v<T>,
                      "stele: a relation's payload must be trivially copyable");
        return bind<T>({Role::relation, std::move(name), {}, std::move(options)});
    }
    /// Declares a resource. Every world has exactly one value of it, which starts as `T{}`.
    template <class T> Schema& resource(std::string name) {
        return bind<T>({Role::resource, std::move(name)});
    }
    /// Declares an input type, which a `Step` passes to the game and a journal records with each
    /// tick.
    template <class T> Schema& input(std::string name) {
        return bind<T>({Role::input, std::move(name)});
    }

    /// Declares a reader, which keeps each event of the relation `R` until you read it through
    /// `World::reader`.
    template <class R> Schema& reader(std::string name) {
        return reader(std::move(name),
                      relation_name(detail::type_key<R>(), detail::signature<R>()));
    }
    /// Returns an object for declaring the types of a transient aspect. Such an aspect is left out
    /// of saves, hashes and diffs.
    [[nodiscard]] TransientAspect transient(std::string aspect);

    /// Declares an index on a field of a component, as in `index<&Unit::cell>()`, so that
    /// `World::index` can find entities by that field. Indexes do not affect files, the hash or
    /// `==`.
    template <auto Field> Schema& index() { return index<detail::OwnerOf<Field>, Field>(); }
    /// Declares an index on the whole component `T`, or on a `Field` that `T` inherits from a base.
    template <class T, auto Field = nullptr> Schema& index() {
        return add_index(detail::type_key<T>(), detail::signature<T>(),
                         detail::KeyPath<T, Field>::path, false);
    }
    /// Declares an index on a path such as `pos.x`, in a run-time type or a C++ type. An empty path
    /// indexes the whole component.
    Schema& index(std::string_view component, std::string_view path = {}) {
        return add_index(component, path, false);
    }
    /// @name Unique indexes
    /// These are like `index`, for a key that no two entities should share. A duplicate key does
    /// not make a write or a load fail, but `World::check` reports it.
    /// @{

    template <auto Field> Schema& unique_index() {
        return unique_index<detail::OwnerOf<Field>, Field>();
    }
    template <class T, auto Field = nullptr> Schema& unique_index() {
        return add_index(detail::type_key<T>(), detail::signature<T>(),
                         detail::KeyPath<T, Field>::path, true);
    }
    Schema& unique_index(std::string_view component, std::string_view path = {}) {
        return add_index(component, path, true);
    }
    /// @}

    /// @name Run-time types
    /// These overloads declare a type from a `Type` description, for scripts and mods. As with C++
    /// types, a type that is not a struct is wrapped in a struct with the single field `value`.
    /// @{

    Schema& component(std::string name, const Type& type = {},
                      const ComponentOptions& options = {});
    Schema& relation(std::string name, const Type& payload = {}, RelationOptions options = {});
    Schema& resource(std::string name, const Type& type);
    Schema& input(std::string name, const Type& type);
    Schema& reader(std::string name, std::string relation);
    /// Declares a type whose description came from data. A bad description returns an error, and
    /// does not throw `UsageError`.
    Result<void> declare(Declaration declaration);
    /// @}

    /// Adds the types, indexes, modules and history of `more`, or fails and adds nothing. Anything
    /// that both schemas have must be declared identically. The game's version does not change.
    Result<void> extend(const Schema& more);

    /// Gives the name that the most recently declared type has in older saves.
    Schema& was(std::string old_name);
    /// Declares that the type with this name was removed on purpose, or is now transient. A load
    /// drops any of its values that remain after the migrations, and no saved type can use the name
    /// again. In `fields`, list the type's fields that migrations ask for but some saves lack.
    ///
    /// This does not affect the types of a module that is switched off, which are still carried. To
    /// retire those types, extend the schema with a module that declares them as removed.
    Schema& removed(const std::string& name, const std::vector<std::string>& fields = {});
    /// Like the other `removed`, but only for the type with this role.
    Schema& removed(std::string name, Role role, std::vector<std::string> fields = {});
    /// Makes every load drop the data that the schema has no place for, as if it were declared as
    /// removed. This is for daily work on a game that has not shipped. On a module's schema, it
    /// covers only that module's types.
    Schema& accept_drops(bool accept = true);

    /// Registers a migration. A load calls `step(Migration&)` to upgrade a save from the previous
    /// version to `version`. `step` returns nothing or a `Result<void>`. A version needs no
    /// migration if a load can convert all its changes automatically.
    template <class Step> Schema& migration(std::uint32_t version, Step step) {
        return add_migration(
            version, detail::this_build(),
            [call = std::move(step)](Migration& save) -> Result<void> {
                if constexpr (std::is_void_v<std::invoke_result_t<const Step&, Migration&>>) {
                    call(save);
                    return {};
                } else {
                    return call(save);
                }
            });
    }

    /// The version number that the game or module gave its set of types. Files store it, but the
    /// hash does not cover it.
    [[nodiscard]] std::uint32_t version() const;
    /// Sets the version. Raise it whenever a saved type changes.
    Schema& set_version(std::uint32_t version);
    [[nodiscard]] const Modules& modules() const { return modules_; }

    /// Returns a hash of the descriptions of all saved types, without the versions. It is the same
    /// on every platform, so a test can use it to detect types that changed without a new version.
    [[nodiscard]] std::uint64_t fingerprint() const;
    /// Returns the fingerprint of one module's types. An empty name selects the game's own types.
    [[nodiscard]] std::uint64_t fingerprint(std::string_view module_name) const;

    /// Returns the declaration with this role and name, or null.
    [[nodiscard]] const Declaration* find(Role role, std::string_view name) const;
    /// Returns all declarations with this role, sorted by name.
    [[nodiscard]] std::vector<const Declaration*> declarations(Role role) const;

    /// Whether files would store the same description for both schemas.
    friend bool operator==(const Schema& a, const Schema& b);

  private:
    friend struct detail::SchemaAccess;
    friend class detail::BuildReplacement;
    friend class TransientAspect;

    template <class T, bool Described = true> Schema& bind(Declaration declaration) {
        static_assert(std::is_same_v<T, std::remove_cvref_t<T>>,
                      "stele: declare a type without const or &");
        if constexpr (Described) {
            return bind(std::move(declaration), detail::type_key<T>(), detail::storable_of<T>,
                        detail::this_build());
        } else {
            return bind(std::move(declaration), detail::type_key<T>(), detail::opaque_storable<T>,
                        detail::this_build());
        }
    }
    Schema& bind(Declaration declaration, detail::TypeKey key, const detail::Storable& storable,
                 detail::Build build);
    Schema& must_declare(Declaration declaration);
    [[nodiscard]] std::string relation_name(detail::TypeKey key, std::string_view signature) const;
    /// Adds a declaration to this schema's own module, unless the declaration names another.
    Result<void> add_own(Declaration declaration, detail::TypeKey key,
                         const detail::Storable* storable, detail::Build build);
    Result<void> insert(Declaration declaration, detail::TypeKey key,
                        const detail::Storable* storable);
    Result<void> declare_module(std::string name, std::uint32_t version);
    Result<void> add_old_name(Role role, std::string_view name, std::string old_name);
    Schema& add_migration(std::uint32_t version, detail::Build build, detail::Migrate step);
    /// Returns them for writing, so they are no longer shared with a copy of this schema.
    detail::Contributions& contributions();
    Schema& add_index(std::string_view component, std::string_view path, bool unique);
    Schema& add_index(detail::TypeKey key, std::string_view signature, std::string_view path,
                      bool unique);

    /// Sorted by name, then role.
    std::vector<detail::SchemaEntry> entries_;
    /// Sorted by component, then path.
    std::vector<detail::DeclaredIndex> indexes_;
    /// The game's version.
    std::uint32_t version_ = 0;
    Modules modules_;
    detail::Migrations migrations_;
    /// The module that this schema describes, or empty for the game.
    std::string home_;
    std::shared_ptr<const Declaration> last_;
    /// Maps each old name that was given to `was` to the current name.
    std::map<std::pair<Role, std::string>, std::string> renamed_;
    detail::RemovedTypes removed_;
    /// The modules that accept drops. The game's empty name stands for all.
    std::vector<std::string> accepting_drops_;
    /// For each aspect that has been named: 1 if its latest type was transient, and 0 if not. All
    /// the types that it still has agree with that one.
    std::map<std::string, std::uint32_t, std::less<>> aspects_;
    /// Null until there are any.
    std::shared_ptr<detail::Contributions> contributions_;
};

/// Declares the types of a transient aspect, which is left out of saves, hashes and diffs. Get it
/// from `Schema::transient`. The aspect cannot also hold saved types.
///
/// A transient type needs no description. If it has `STELE_FIELDS`, you can also read and write it
/// by name.
class TransientAspect {
  public:
    template <class T> TransientAspect& component(std::string name) {
        schema_->bind<T, detail::has_description<T>>(placed({Role::component, std::move(name)}));
        return *this;
    }
    /// Declares a transient relation. With `Cleanup::cascade`, only sources that are local entities
    /// are despawned. Any other source just loses the pair.
    template <class T> TransientAspect& relation(std::string name, RelationOptions options = {}) {
        static_assert(std::is_trivially_copyable_v<T>,
                      "stele: a relation's payload must be trivially copyable");
        schema_->bind<T, detail::has_description<T>>(
            placed({Role::relation, std::move(name), {}, std::move(options)}));
        return *this;
    }
    /// Declares a transient run-time component.
    TransientAspect& component(std::string name, const Type& type = {});
    /// Declares a transient run-time relation.
    TransientAspect& relation(std::string name, const Type& payload = {},
                              RelationOptions options = {});

  private:
    friend class Schema;
    TransientAspect(Schema& schema, std::string name) : schema_(&schema), name_(std::move(name)) {}
    [[nodiscard]] Declaration placed(Declaration declaration) const;

    Schema* schema_;
    std::string name_;
};

/// Returns a schema as it appears in the `schema` member of the JSON format, without transient
/// types.
[[nodiscard]] Value describe(const Schema& schema);

} // namespace stele
