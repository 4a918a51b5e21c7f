#pragma once

#include <stele/snapshot.hpp>

namespace stele {

/// The name of a resource that counts as layout. A `Bridge` keeps in it what decides later ids and
/// orders, such as a free list. A diff lists it as one `layout` change, and it never makes a patch
/// fail or a merge conflict. So its value may not fit the rest of a world that has been edited. Its
/// strings are taken for the names of components, and a load renames them with those.
inline constexpr const char* layout_resource = "stele.layout";

/// One difference between two worlds. docs/formats.md says which members each `op` uses.
struct Change {
    enum class Op : std::uint8_t {
        schema,
        spawn,
        despawn,
        add,
        remove,
        set,
        link,
        unlink,
        order,
        layout
    };
    /// What an `order` or `layout` change is about. A `schema` change is to a type, to the version
    /// of the `module` named by `type`, or to a `value` in a field that came, went or changed its
    /// type.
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
    /// A pair's source, or the owner of a list. Null for a resource.
    Entity entity{};
    Role role = Role::component;
    /// The name of the component, relation, resource or reader.
    std::string type{};
    Entity target{};
    /// The path to a leaf, such as `pos.x` or `cells[37]`.
    std::string field{};
    Subject subject = Subject::none;
    std::optional<Value> before{};
    std::optional<Value> after{};

    /// Whether it is to one leaf: a `set`, or a `schema` change to a `value`.
    [[nodiscard]] bool is_leaf() const { return op == Op::set || subject == Subject::value; }
};

[[nodiscard]] std::string_view to_string(Change::Op op);
[[nodiscard]] std::string_view to_string(Change::Subject subject);

/// Which changes matter. A name is `TYPE` or `TYPE.FIELD`, where a field is a path and stands for
/// all that is under it.
struct DiffFilter {
    std::vector<std::string> ignore{};
    /// Floats that are at most this far apart are the same, and so are any two NaNs.
    std::optional<double> tolerance{};
    bool ignore_layout = false;
    /// If there are any, the changes to these names are all that is left.
    std::vector<std::string> only{};
    /// The same for entities. Null stands for the resources.
    std::vector<Entity> entities{};
    /// Also keeps the pairs whose target is one of `entities`.
    bool incoming = false;

    /// Whether it lets every change through.
    [[nodiscard]] bool empty() const;
    /// That each name is in one of the schemas, since a misspelt one just matches nothing.
    Result<void>(check)(const Schema& before, const Schema& after) const;
};

/// The changes that lead from one snapshot to another, in a fixed order: schema, resources,
/// entities by id, layout. Under one schema there are none exactly when the hashes are equal.
class Diff {
  public:
    [[nodiscard]] const Snapshot& before() const { return before_; }
    [[nodiscard]] const Snapshot& after() const { return after_; }
    /// Whether it is from `diff_by_key`, so that `after()` has other ids than the world given.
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

/// Entities match by full id and floats by their bits. Pages with equal hashes are not read.
[[nodiscard]] Diff diff(const Snapshot& before, const Snapshot& after,
                        const DiffFilter& filter = {});

/// For worlds that were built separately. Entities match by the first of `keys`, each `TYPE.FIELD`,
/// that they have; two with the same key in one world are an error. The diff's `after()` is
/// renumbered to the ids of `before`, and layout is left out. docs/diffing.md has the rules.
Result<Diff> diff_by_key(const Snapshot& before, const Snapshot& after,
                         const std::vector<std::string>& keys, DiffFilter filter = {});

/// How many changes of each kind a diff has.
struct DiffStat {
    struct TypeStat {
        Role role = Role::component;
        std::string name;
        /// Components or pairs.
        std::size_t added = 0;
        std::size_t removed = 0;
        /// Leaves, and lists that were reordered.
        std::size_t changed = 0;
    };
    std::size_t spawned = 0;
    std::size_t despawned = 0;
    std::size_t schema = 0;
    std::size_t layout = 0;
    /// By role, then name.
    std::vector<TypeStat> types;
};

[[nodiscard]] DiffStat summarize(const Diff& changes);

struct TextStyle {
    /// With a terminal's escape codes.
    bool color = false;
};

/// For people, and safe on a terminal. Long values are cut short.
[[nodiscard]] std::string to_text(const Diff& changes, const TextStyle& style = {});

} // namespace stele
