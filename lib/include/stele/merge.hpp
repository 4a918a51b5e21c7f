/// @file
/// Three-way merging of worlds. docs/merging.md has the rules.
#pragma once

#include <stele/limits.hpp>
#include <stele/snapshot.hpp>
#include <stele/text.hpp>

#include <functional>
#include <variant>

namespace stele {

/// One of the two versions that are being merged.
enum class Side : std::uint8_t { ours, theirs };
[[nodiscard]] std::string_view to_string(Side side);

/// The decision to keep the elements that both sides inserted, with ours first.
struct Both {
    friend bool operator==(Both, Both) = default;
};

/// How to resolve a conflict. Any conflict accepts a `Side`. A conflict of the kind `value` or
/// `new_field` also accepts a `Value` of your own, and an `insert` conflict accepts `Both`.
using Decision = std::variant<Side, Value, Both>;
/// Decisions, keyed by `Conflict::id`.
using Decisions = std::map<std::string, Decision, std::less<>>;

/// A place where the two sides of a merge disagree. Resolve it through `MergeOptions::decisions` or
/// `MergeOptions::prefer`.
struct Conflict {
    enum class Kind : std::uint8_t {
        value,             ///< The sides changed a value differently, or one removed it.
        despawn_edit,      ///< One side despawned an entity that the other changed.
        despawn_reference, ///< One side despawned an entity that the other newly points to.
        exclusive,         ///< The sides chose different exclusive targets, or one chose none.
        cycle,             ///< An exclusive relation gets a cycle that neither side had.
        order,             ///< The sides reordered a list of an ordered relation differently.
        schema,            ///< The sides changed a type differently, or a change loses values.
        identity,          ///< The files do not show which entity a change belongs to.
        version,           ///< The worlds have different versions of the game or of a module.
        new_field,         ///< One side added a field, and the other side's values lack it.
        insert,            ///< The sides inserted different elements at one place in a list.
    };

    Kind kind = Kind::value;
    /// The entity that the conflict is in. `entity`, `role`, `type`, `target` and `field` locate
    /// the conflict as they locate a `Change`.
    Entity entity{};
    Role role = Role::component;
    std::string type{};
    Entity target{};
    std::string field{};
    /// The value at that place in the base, if it has one. `ours` and `theirs` are the values on
    /// the two sides.
    std::optional<Value> base{};
    std::optional<Value> ours{};
    std::optional<Value> theirs{};
    /// For `despawn_edit` and `despawn_reference`, the entities that `despawner` despawned. The
    /// other side's value then lists its changes to these entities.
    std::vector<Entity> despawned{};
    Side despawner = Side::ours;

    /// What happened, for people to read.
    std::string problem{};
    /// What choosing `Side::ours` would do, for people to read.
    std::string if_ours{};
    /// What choosing `Side::theirs` would do, for people to read.
    std::string if_theirs{};

    /// The conflict's key in `Decisions`. It is the same whenever the same things conflict in the
    /// same way.
    std::string id{};
    /// The decision that was applied, or nothing if the conflict is still open.
    std::optional<Decision> decision{};
    /// What choosing `Both` would do, for people to read. It is empty if `Both` is not allowed.
    std::string if_both{};
};

[[nodiscard]] std::string_view to_string(Conflict::Kind kind);

/// Receives one version of a world and its parents, which are the versions that it was made from.
using VersionSink = std::function<void(const Snapshot& version, std::span<const Snapshot> parents)>;

/// Settings for `merge`.
struct MergeOptions {
    /// If not empty, entities are matched by these fields, as in `diff_by_key`. The result then has
    /// the ids of ours.
    std::vector<std::string> keys{};
    Decisions decisions{};
    /// The side that wins the conflicts that `decisions` does not cover.
    std::optional<Side> prefer{};
    /// Also recognises entities by their contents. Set it for worlds in which a merge by stele 1
    /// gave entities new ids.
    bool follow_renumbered = false;
    Limits limits{};
    /// Supplies the history of the three worlds. The function must pass every version since a
    /// common ancestor to the sink, parents first.
    ///
    /// It is called only if the worlds themselves do not show which entity is which. If that
    /// history is not enough, it is called again with `from_first` set, and should then go back as
    /// far as it can.
    std::function<void(const VersionSink& sink, bool from_first)> history{};
    /// Runs the game's migrations on a world, as `World::evolve` does. It is called only if the
    /// three worlds have different versions of the game or of a module.
    std::function<Result<Snapshot>(const Snapshot&)> upgrade{};
    /// The number of threads, or 0 for one per processor. With more than one, both sides are
    /// compared with the base at the same time. The result is the same for any number.
    unsigned threads = 1;
};

/// An entity whose id in the merged world differs from its id on the side that it came from.
struct Renumbered {
    Side side = Side::theirs;
    Entity from;
    Entity to;
    friend bool operator==(const Renumbered&, const Renumbered&) = default;
};

/// The result of `merge`.
struct Merge {
    /// The merged world, validated and with the metadata of ours. While any conflict is undecided,
    /// this holds the error `ErrorCode::conflict` instead.
    Result<Snapshot> world =
        Error(ErrorCode::conflict, "the merge has conflicts that are not decided");
    /// All conflicts, including the decided ones. Deciding a conflict can reveal new conflicts.
    std::vector<Conflict> conflicts;
    /// The entities that got new ids, except for those that were renumbered to match by key.
    std::vector<Renumbered> renumbered;
    /// What the merge did without asking, for people to read.
    std::vector<std::string> notices;
};

/// Combines the changes that `ours` and `theirs` made since `base`. Conflicts do not make this call
/// fail, so check `Merge::world` too.
Result<Merge> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs,
                    const MergeOptions& options = {});

/// Formats the notices and conflicts for people to read. The text is safe to print on a terminal.
[[nodiscard]] std::string to_text(const Merge& merge);
/// Writes the notices and conflicts as JSON. Each conflict has a `choice` member for someone to
/// fill in.
[[nodiscard]] std::string to_json(const Merge& merge);
/// Passes the text of `to_json(merge)` to `sink` piece by piece.
void stream_json(const Merge& merge, const TextSink& sink);
/// Reads the choices that were filled in to the JSON from `to_json(merge)`.
Result<Decisions> decisions_from_json(std::string_view text, const Limits& limits = {});

} // namespace stele
