/// @file
/// Questions about a recording: when a condition held, what last changed a field, and when an
/// entity lived.
///
/// The options of each question have a range of ticks, so you can search a long recording in short
/// pieces. A question fails with `ErrorCode::not_found` if the range is entirely before or after
/// the recording.
#pragma once

#include <stele/condition.hpp>
#include <stele/diff.hpp>
#include <stele/journal.hpp>

namespace stele {

/// The ticks that a question could not examine, although they might have changed the answer. Each
/// list is in ascending order.
struct Unseen {
    /// Ticks that were not recorded.
    std::vector<TickRange> gaps;
    /// Ticks for which an input journal has only the inputs and hashes.
    std::vector<TickRange> without_world;
    /// Ticks that could not be read.
    std::vector<Damage> damaged;
    /// Ticks that were skipped because of `LivesOptions::quick`.
    std::vector<TickRange> passed_over;

    [[nodiscard]] bool empty() const {
        return gaps.empty() && without_world.empty() && damaged.empty() && passed_over.empty();
    }
};

/// Formats one line for each reason that ticks were not examined, or returns an empty string. The
/// text is safe to print on a terminal.
[[nodiscard]] std::string to_text(const Unseen& unseen);

/// A run of consecutive ticks at which a condition holds. A tick that was not examined ends the
/// run.
struct Stretch {
    TickRange ticks;
    /// The entities that match at the first of these ticks, by ascending index.
    std::vector<Entity> entities;
};

/// Settings for `when`.
struct WhenOptions {
    TickRange ticks{0, UINT64_MAX};
    /// If not empty, only these entities are considered.
    std::vector<Entity> entities{};
    /// Finds every stretch in which the condition holds, and not only the first tick.
    bool all = false;
    Progress progress{};
    /// If set, this is called when each stretch ends, with the world at the stretch's first tick.
    /// The result then keeps only the first stretch, so memory does not grow with their number.
    std::function<void(const Stretch&, const Snapshot&)> visit{};
};

/// The result of `when`.
struct Occurrences {
    /// The stretches in which the condition held. It is empty if the condition held at no tick that
    /// was examined. Without `WhenOptions::all`, it has only the first such tick.
    std::vector<Stretch> stretches;
    /// The ticks that were not examined. Without `WhenOptions::all`, it has only those before the
    /// tick that was found.
    Unseen unseen;
};

namespace detail {
Result<Occurrences> when(const Journal& journal, const Game& game, Condition condition,
                         const WhenOptions& options);
} // namespace detail

/// Finds the first tick at which a condition holds, or every such tick with `WhenOptions::all`.
///
/// The condition must be valid in at least one of the recording's schemas. At ticks whose schema it
/// is not valid in, it counts as false.
Result<Occurrences> when(const Journal& journal, Condition condition,
                         const WhenOptions& options = {});
/// Like the other `when`, but also examines the ticks that have no stored world, by playing them in
/// `world`. It overwrites `world`, and can fail as `JournalCursor::play_with` describes.
template <class W>
Result<Occurrences> when(const Journal& journal, W& world, const PlayOf<W>& play,
                         Condition condition, const WhenOptions& options = {}) {
    return detail::when(journal, detail::Game::of(world, std::cref(play)), std::move(condition),
                        options);
}

/// Settings for `blame`.
struct BlameOptions {
    /// Only changes that these ticks made are considered. The first tick is compared with the tick
    /// before it.
    TickRange ticks{0, UINT64_MAX};
    /// If not empty, only these names are examined. Each has the form `TYPE` or `TYPE.FIELD`. For a
    /// type that the entity lacks, `blame` finds its removal.
    std::vector<std::string> only{};
    Progress progress{};
};

/// The change that one system made to a field during a tick.
struct SystemWrite {
    /// The label of the checkpoint that follows the system. It is empty if the change came after
    /// the tick's last checkpoint.
    std::string system;
    std::optional<Value> before{};
    std::optional<Value> after{};
};

/// Describes the tick that last changed a field.
struct Cause {
    Tick tick = 0;
    /// The last tick at which the old value was seen. If this is not the tick just before `tick`,
    /// any tick in between may have made the change, and `inputs` and `writes` are empty.
    Tick since = 0;
    /// The kind of change, which is never `order` or `layout`. `schema` means that a new schema
    /// added or removed the field.
    Change::Op op = Change::Op::set;
    /// The old value, or nothing if the field did not exist.
    std::optional<Value> before{};
    /// The new value, or nothing if the field was removed.
    std::optional<Value> after{};
    std::vector<RecordedInput> inputs{};
    /// The systems that changed the field, in the order in which they ran. It is empty if the
    /// checkpoints do not show them.
    std::vector<SystemWrite> writes{};

    /// Returns the name of the last system in `writes`, or an empty string.
    [[nodiscard]] std::string system() const { return writes.empty() ? "" : writes.back().system; }
};

/// One field in the result of `blame`. It is identified as in a `Change`.
///
/// Each field of a struct is listed separately. Any other value, such as a list, counts as one
/// field, unless `BlameOptions::only` names a part of it. For a tag, `field` is empty.
struct BlamedField {
    Role role = Role::component;
    std::string type{};
    Entity target{};
    std::string field{};
    /// The value at the tick that was asked about, or nothing if the field does not exist then.
    std::optional<Value> value{};
    /// The last change, or nothing if the field has not changed since `Blame::earliest`.
    std::optional<Cause> cause{};
};

/// The result of `blame`: the last change to each field of an entity.
struct Blame {
    Tick tick = 0;
    Entity entity;
    /// The world at `tick`.
    Snapshot world;
    /// Sorted by role, type and target. A despawned entity has one entry with an empty `type`,
    /// whose cause is the despawn.
    std::vector<BlamedField> fields;
    /// The earliest tick that was examined.
    Tick earliest = 0;
    /// Whether `earliest` is the first tick of the recording.
    bool from_start = false;
    /// The ticks that were not examined. If every field has a cause, it has only those after the
    /// earliest cause.
    Unseen unseen;
};

/// Formats the result of `blame` for people to read, with the latest changes first. The text is
/// safe to print on a terminal.
[[nodiscard]] std::string to_text(const Blame& blame, const TextStyle& style = {});

namespace detail {
Result<Blame> blame(const Journal& journal, const Game& game, Tick tick, Entity entity,
                    const BlameOptions& options);
} // namespace detail

/// Finds what last changed each field of an entity, at or before `tick`. Pass the null entity to
/// ask about the resources. It reads backwards from `tick`, and stops when every field has a cause.
///
/// Fails with `ErrorCode::not_found` if the entity is not alive at `tick` and was not seen alive
/// before it.
Result<Blame> blame(const Journal& journal, Tick tick, Entity entity,
                    const BlameOptions& options = {});
/// Like the other `blame`, but plays ticks in `world` where the journal lacks the detail: ticks
/// with no stored world, and ticks whose checkpoints do not show the system. It overwrites `world`,
/// and can fail as `JournalCursor::play_with` describes.
template <class W>
Result<Blame> blame(const Journal& journal, W& world, const PlayOf<W>& play, Tick tick,
                    Entity entity, const BlameOptions& options = {}) {
    return detail::blame(journal, detail::Game::of(world, std::cref(play)), tick, entity, options);
}

/// Settings for `lives`.
struct LivesOptions {
    TickRange ticks{0, UINT64_MAX};
    /// Speeds up the search of a long recording. It reads the ticks between two keyframes only if
    /// the keyframes suggest a change.
    ///
    /// Every life that is reported is real, but the search can miss something that both starts and
    /// ends between two keyframes. One example is a name that an entity had only briefly. Another
    /// is a life that began, or was interrupted, only because the game restored an earlier world.
    bool quick = false;
    Progress progress{};
    /// Ignores case when it matches a name. Differences of Unicode normal form are always ignored.
    bool any_case = false;
};

/// A range of ticks in which an entity was alive, or had a given name. An entity can have several
/// lives, because a restore can bring it back.
struct Life {
    Entity entity;
    /// The entity's name at the last of the ticks, as `name_of` returns it.
    std::string name;
    /// From the first tick at which the entity was seen to the last, including any ticks in between
    /// that were not examined.
    TickRange ticks;
    /// Whether the entity was seen to be absent just before the range, so that the life really
    /// began at `ticks.first`.
    bool began = false;
    /// Whether the entity was seen to be absent just after the range, so that the life really ended
    /// at `ticks.end`.
    bool ended = false;
};

/// The result of `lives`.
struct Lives {
    /// Sorted by their first ticks.
    std::vector<Life> lives;
    Unseen unseen;
};

/// Finds the ranges of ticks in which an entity was alive.
Result<Lives> lives(const Journal& journal, Entity entity, const LivesOptions& options = {});
/// Finds every entity that had this name, with the ticks in which it had the name.
Result<Lives> lives(const Journal& journal, std::string_view name,
                    const LivesOptions& options = {});

} // namespace stele
