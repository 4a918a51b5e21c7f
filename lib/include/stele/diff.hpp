/// @file
/// Comparing two snapshots.
#pragma once

#include <stele/snapshot.hpp>

namespace stele {

/// The name of a resource that counts as layout, and not as game state. A `Bridge` stores in it
/// whatever decides future ids and orders, such as a free list.
///
/// A diff lists a difference in this resource as a single `layout` change. The resource never makes
/// a patch fail or a merge conflict, so after an edit its value may not match the rest of the
/// world. Its strings are treated as component names, and a load renames them along with the
/// components.
inline constexpr const char* layout_resource = "stele.layout";

/// One difference between two worlds. docs/formats.md lists the members that each `op` uses.
struct Change {
    /// The kind of change.
    enum class Op : std::uint8_t {
        schema,  ///< A type or a version changed; see `Subject`.
        spawn,   ///< An entity appeared. Its components and pairs are separate changes.
        despawn, ///< An entity disappeared. Its components and pairs are separate changes.
        add,     ///< An entity gained a component.
        remove,  ///< An entity lost a component.
        set,     ///< One leaf of a component, payload or resource has a new value.
        link,    ///< A pair was added.
        unlink,  ///< A pair was removed.
        order,   ///< A list of an ordered relation was reordered.
        layout   ///< Other state changed, such as the order of rows or a free slot.
    };
    /// What an `order`, `layout` or `schema` change applies to.
    ///
    /// For a `schema` change, `none` means a type or the game's version, and `module` means the
    /// version of the module that `type` names. `value` means the value of a field that was added,
    /// removed or given a different type.
    enum class Subject : std::uint8_t {
        none,
        targets,
        sources,
        rows,
        free_slot,
        unread,
        resource,
        module,
        value
    };

    Op op = Op::set;
    /// The entity that changed, the source of a pair, or the owner of a list. It is null for a
    /// resource.
    Entity entity{};
    Role role = Role::component;
    /// The name of the component, relation, resource or reader.
    std::string type{};
    /// The target, if the change applies to a pair.
    Entity target{};
    /// The path to the leaf that changed, such as `pos.x` or `cells[37]`.
    std::string field{};
    Subject subject = Subject::none;
    std::optional<Value> before{};
    std::optional<Value> after{};

    /// Whether the change applies to a single leaf, which is true of a `set` and of a `schema`
    /// change to a `value`.
    [[nodiscard]] bool is_leaf() const { return op == Op::set || subject == Subject::value; }
};

[[nodiscard]] std::string_view to_string(Change::Op op);
[[nodiscard]] std::string_view to_string(Change::Subject subject);

/// Selects the changes that a diff reports. Each name has the form `TYPE` or `TYPE.FIELD`. `FIELD`
/// is a path, and includes everything nested under it.
struct DiffFilter {
    /// Changes to these names are left out.
    std::vector<std::string> ignore{};
    /// Floats count as equal if they differ by at most this amount. Any two NaNs then count as
    /// equal too.
    std::optional<double> tolerance{};
    /// Leaves out `layout` changes, such as the order of rows.
    bool ignore_layout = false;
    /// If not empty, only changes to these names are kept.
    std::vector<std::string> only{};
    /// If not empty, only changes to these entities are kept. The null entity selects the
    /// resources.
    std::vector<Entity> entities{};
    /// Also keeps the pairs whose target is one of `entities`.
    bool incoming = false;

    /// Whether the filter keeps every change.
    [[nodiscard]] bool empty() const;
    /// Checks that every name exists in at least one of the schemas. Without this check, a misspelt
    /// name silently matches nothing.
    Result<void>(check)(const Schema& before, const Schema& after) const;
};

/// The list of changes from one snapshot to another, as `diff` returns it. The order is fixed:
/// schema changes, resources, entities by id, and then layout.
///
/// For two snapshots with the same schema, an unfiltered diff is empty exactly when their hashes
/// are equal.
class Diff {
  public:
    [[nodiscard]] const Snapshot& before() const { return before_; }
    [[nodiscard]] const Snapshot& after() const { return after_; }
    /// Whether `diff_by_key` made this diff. If so, `after()` is a renumbered copy of the snapshot
    /// that was passed in.
    [[nodiscard]] bool by_key() const { return by_key_; }

    [[nodiscard]] const std::vector<Change>& changes() const& { return changes_; }
    [[nodiscard]] std::vector<Change> changes() && { return std::move(changes_); }
    [[nodiscard]] bool empty() const { return changes_.empty(); }
    [[nodiscard]] std::size_t size() const { return changes_.size(); }
    [[nodiscard]] auto begin() const { return changes_.begin(); }
    [[nodiscard]] auto end() const { return changes_.end(); }

  private:
    friend Diff diff(const Snapshot& before, const Snapshot& after, const DiffFilter& filter);
    friend Result<Diff> diff_by_key(const Snapshot& before, const Snapshot& after,
                                    const std::vector<std::string>& keys, DiffFilter filter);
    Diff(Snapshot before, Snapshot after, std::vector<Change> changes)
        : before_(std::move(before)), after_(std::move(after)), changes_(std::move(changes)) {}

    Snapshot before_;
    Snapshot after_;
    std::vector<Change> changes_;
    bool by_key_ = false;
};

/// Compares two snapshots. Entities match if they have the same index and generation, and floats
/// are compared by their bits. Pages with equal hashes are not read.
///
/// Loop over the result to read each `Change`, or pass it to `to_text`, `to_json` or `patch`. To
/// compare a live world, pass its `World::snapshot`.
[[nodiscard]] Diff diff(const Snapshot& before, const Snapshot& after,
                        const DiffFilter& filter = {});

/// Compares two worlds that were built separately, so that their ids are unrelated. Each key has
/// the form `TYPE.FIELD`, and an entity is matched by the first of `keys` that it has. It is an
/// error if two entities in one world have the same key value.
///
/// The diff's `after()` is renumbered to the ids of `before`, and layout changes are left out.
/// docs/diffing.md has the full rules.
Result<Diff> diff_by_key(const Snapshot& before, const Snapshot& after,
                         const std::vector<std::string>& keys, DiffFilter filter = {});

/// The number of changes of each kind in a diff, as `summarize` counts them.
struct DiffStat {
    /// The counts for one type.
    struct TypeStat {
        Role role = Role::component;
        std::string name;
        /// The number of components or pairs that were added.
        std::size_t added = 0;
        std::size_t removed = 0;
        /// The number of leaves that changed, plus the number of lists that were reordered.
        std::size_t changed = 0;
    };
    std::size_t spawned = 0;
    std::size_t despawned = 0;
    std::size_t schema = 0;
    std::size_t layout = 0;
    /// Sorted by role, then by name.
    std::vector<TypeStat> types;
};

/// Counts the changes of a diff, by kind and by type.
[[nodiscard]] DiffStat summarize(const Diff& changes);

/// Formatting options for `to_text`.
struct TextStyle {
    /// Colours the text with terminal escape codes.
    bool color = false;
};

/// Formats a diff for people to read. Long values are shortened, and the text is safe to print on a
/// terminal.
[[nodiscard]] std::string to_text(const Diff& changes, const TextStyle& style = {});

} // namespace stele
