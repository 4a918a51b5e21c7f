// Three-way merging. docs/merging.md has the rules.
#pragma once

#include <stele/limits.hpp>
#include <stele/snapshot.hpp>
#include <stele/text.hpp>

#include <functional>
#include <variant>

namespace stele {

enum class Side : std::uint8_t { ours, theirs };
[[nodiscard]] std::string_view to_string(Side side);

/// The decision to keep what both sides inserted, with ours first.
struct Both {
    friend bool operator==(Both, Both) = default;
};

/// A side. For the kinds `value` and `new_field` it can also be a value of one's own, and for
/// `insert` it can be `Both`.
using Decision = std::variant<Side, Value, Both>;
/// By `Conflict::id`.
using Decisions = std::map<std::string, Decision, std::less<>>;

struct Conflict {
    enum class Kind : std::uint8_t {
        value,             ///< Changed in two ways, or changed and removed.
        despawn_edit,      ///< One side despawned what the other changed.
        despawn_reference, ///< One side despawned what the other gave a new link or handle to.
        exclusive,         ///< Two targets on an exclusive relation, or one and none.
        cycle,             ///< In an exclusive relation, and neither side had it.
        order,             ///< A list of an ordered relation, reordered in two ways.
        schema,            ///< A type changed in two ways, or so that the other's values are lost.
        identity,          ///< The files do not say which entity a change belongs to.
        version,           ///< The worlds have different versions of the game or of a module.
        new_field,         ///< One side added a field, which values of the other need.
        insert,            ///< The sides inserted different elements at one place of a list.
    };

    Kind kind = Kind::value;
    /// Where it is, as in a `Change`.
    Entity entity{};
    Role role = Role::component;
    std::string type{};
    Entity target{};
    std::string field{};
    /// What each world has there, if anything.
    std::optional<Value> base{};
    std::optional<Value> ours{};
    std::optional<Value> theirs{};
    /// Of the two kinds of despawn. The other side's value then lists its changes to these.
    std::vector<Entity> despawned{};
    Side despawner = Side::ours;

    /// For people: what happened, and what each side's choice would do.
    std::string problem{};
    std::string if_ours{};
    std::string if_theirs{};

    /// The same whenever the same things conflict in the same way.
    std::string id{};
    std::optional<Decision> decision{};
    /// What `Both` would do. It is empty unless that is a choice.
    std::string if_both{};
};

[[nodiscard]] std::string_view to_string(Conflict::Kind kind);

/// Takes a version of a world with its parents, which are the versions that it was made from.
using VersionSink = std::function<void(const Snapshot& version, std::span<const Snapshot> parents)>;

struct MergeOptions {
    /// Entities match by these, as in `diff_by_key`, and the result has the ids of ours.
    std::vector<std::string> keys{};
    Decisions decisions{};
    /// For the conflicts that those leave.
    std::optional<Side> prefer{};
    /// Also recognises entities by what they hold, where a merge of stele 1 has renumbered them.
    bool follow_renumbered = false;
    Limits limits{};
    /// Gives the sink each version from a common ancestor of the three worlds on, parents first.
    /// It is called only if the worlds themselves leave open which entity is which. If that is not
    /// enough either, it is called again with `from_first` set, to go as far back as it can.
    std::function<void(const VersionSink& sink, bool from_first)> history{};
    /// Runs the game's migrations on a world, as `World::evolve` does. It is called only if the
    /// three worlds have different versions of the game or of a module.
    std::function<Result<Snapshot>(const Snapshot&)> upgrade{};
    /// With more than one, the two sides are compared with the base at the same time. 0 is one for
    /// each processor. The result is the same for any number.
    unsigned threads = 1;
};

/// An entity that has another id in the merged world than on its side.
struct Renumbered {
    Side side = Side::theirs;
    Entity from;
    Entity to;
    friend bool operator==(const Renumbered&, const Renumbered&) = default;
};

struct Merge {
    /// Verified, and with the metadata of ours; or `conflict` while any is undecided.
    Result<Snapshot> world =
        Error(ErrorCode::conflict, "the merge has conflicts that are not decided");
    /// The decided ones too. A decision can bring others to light.
    std::vector<Conflict> conflicts;
    /// Apart from what keys did.
    std::vector<Renumbered> renumbered;
    /// What it did without asking, for people.
    std::vector<std::string> notices;
};

/// What both sides changed since `base`. Conflicts are no error: look at `Merge::world`.
Result<Merge> merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs,
                    const MergeOptions& options = {});

/// The notices and conflicts, for people, and safe on a terminal.
[[nodiscard]] std::string to_text(const Merge& merge);
/// The same as JSON, with a `choice` in each conflict for someone to fill in.
[[nodiscard]] std::string to_json(const Merge& merge);
void stream_json(const Merge& merge, const TextSink& sink);
/// The choices that were filled in.
Result<Decisions> decisions_from_json(std::string_view text, const Limits& limits = {});

} // namespace stele
