// Questions about time: when a condition held, what last changed a field, and when an entity lived.
//
// Each takes a range of ticks, so a long recording can be asked in short pieces. The error is
// `not_found` if the range lies wholly before or after the recording.
#pragma once

#include <stele/condition.hpp>
#include <stele/diff.hpp>
#include <stele/journal.hpp>

namespace stele {

/// The ticks that an answer did not look at, although they could have changed it. All ascend.
struct Unseen {
    /// They were not recorded.
    std::vector<TickRange> gaps;
    /// An input journal has only their inputs and hashes.
    std::vector<TickRange> without_world;
    std::vector<Damage> damaged;
    /// `LivesOptions::quick` passed over them.
    std::vector<TickRange> passed_over;

    [[nodiscard]] bool empty() const {
        return gaps.empty() && without_world.empty() && damaged.empty() && passed_over.empty();
    }
};

/// A line for each reason, or nothing. Safe on a terminal.
[[nodiscard]] std::string to_text(const Unseen& unseen);

/// Ticks in a row at which a condition holds. A tick that was not looked at ends it.
struct Stretch {
    TickRange ticks;
    /// Those for which it holds at the first of them, by ascending index.
    std::vector<Entity> entities;
};

struct WhenOptions {
    TickRange ticks{0, UINT64_MAX};
    /// If there are any, only these count.
    std::vector<Entity> entities{};
    /// Finds every stretch, and not just the first tick.
    bool all = false;
    Progress progress{};
    /// If set, it is given each stretch as that ends, with the world of its first tick. The result
    /// then keeps only the first, so that any number of them take no more memory.
    std::function<void(const Stretch&, const Snapshot&)> visit{};
};

struct Occurrences {
    /// Without `all`, just the first tick. Empty if it held at none that was looked at.
    std::vector<Stretch> stretches;
    /// Without `all`, only those before that tick.
    Unseen unseen;
};

namespace detail {
Result<Occurrences> when(const Journal& journal, const Game& game, Condition condition,
                         const WhenOptions& options);
} // namespace detail

/// The condition must make sense in some schema of the recording. Under any other it does not hold.
Result<Occurrences> when(const Journal& journal, Condition condition,
                         const WhenOptions& options = {});
/// The same, but it plays the ticks that have no stored world in `world`, which it overwrites. The
/// errors are those of `JournalCursor::play_with`.
template <class W>
Result<Occurrences> when(const Journal& journal, W& world, const PlayOf<W>& play,
                         Condition condition, const WhenOptions& options = {}) {
    return detail::when(journal, detail::Game::of(world, std::cref(play)), std::move(condition),
                        options);
}

struct BlameOptions {
    /// Only what these ticks changed counts. The first is compared with the tick before it.
    TickRange ticks{0, UINT64_MAX};
    /// If there are any, only these, each `TYPE` or `TYPE.FIELD`. For a type that the entity lacks,
    /// it finds the removal.
    std::vector<std::string> only{};
    Progress progress{};
};

/// What one system did to a field within a tick.
struct SystemWrite {
    /// The label of the checkpoint that follows the system. Empty after the tick's last checkpoint.
    std::string system;
    std::optional<Value> before{};
    std::optional<Value> after{};
};

/// The tick that last changed a field.
struct Cause {
    Tick tick = 0;
    /// The last tick that was seen with the old value. If that is not the one before `tick`, any
    /// tick between may have made the change, and `inputs` and `writes` are empty.
    Tick since = 0;
    /// Any but `order` and `layout`. With `schema`, the field came or went with a new schema.
    Change::Op op = Change::Op::set;
    /// Nothing where the field was not there.
    std::optional<Value> before{};
    std::optional<Value> after{};
    std::vector<RecordedInput> inputs{};
    /// In the order in which they ran. Empty if the checkpoints do not show them.
    std::vector<SystemWrite> writes{};

    /// That of the last write, or empty.
    [[nodiscard]] std::string system() const { return writes.empty() ? "" : writes.back().system; }
};

/// One field, named as a `Change` names it. A struct is taken apart into its fields. Any other
/// value, such as a list, is one field unless `only` names a part of it. A tag has an empty
/// `field`.
struct BlamedField {
    Role role = Role::component;
    std::string type{};
    Entity target{};
    std::string field{};
    /// At the tick that was asked about. Nothing if it is not there.
    std::optional<Value> value{};
    /// Nothing if it is unchanged since `Blame::earliest`.
    std::optional<Cause> cause{};
};

struct Blame {
    Tick tick = 0;
    Entity entity;
    /// At `tick`.
    Snapshot world;
    /// By role, type and target. An entity that has gone has one entry with an empty `type`, whose
    /// cause is its despawn.
    std::vector<BlamedField> fields;
    /// How far back it looked.
    Tick earliest = 0;
    /// Whether the recording starts there.
    bool from_start = false;
    /// Those after the earliest change that was found, or all if a field is unchanged.
    Unseen unseen;
};

/// For people, and safe on a terminal. The latest changes come first.
[[nodiscard]] std::string to_text(const Blame& blame, const TextStyle& style = {});

namespace detail {
Result<Blame> blame(const Journal& journal, const Game& game, Tick tick, Entity entity,
                    const BlameOptions& options);
} // namespace detail

/// What last changed each field of an entity, at or before `tick`. The null entity stands for the
/// resources. It reads back from `tick` only as far as the oldest change. The error is `not_found`
/// if the entity is not alive at `tick` and was not seen alive before it.
Result<Blame> blame(const Journal& journal, Tick tick, Entity entity,
                    const BlameOptions& options = {});
/// The same, but it plays ticks in `world`, which it overwrites: those that have no stored world,
/// and those whose checkpoints do not show the system. The errors are those of
/// `JournalCursor::play_with`.
template <class W>
Result<Blame> blame(const Journal& journal, W& world, const PlayOf<W>& play, Tick tick,
                    Entity entity, const BlameOptions& options = {}) {
    return detail::blame(journal, detail::Game::of(world, std::cref(play)), tick, entity, options);
}

struct LivesOptions {
    TickRange ticks{0, UINT64_MAX};
    /// In a long recording, it reads the ticks between two keyframes only if those show a reason
    /// to. Each life that it gives is real, but it misses what came and went between two keyframes:
    /// a name, or a life that only a restore of an earlier world began or interrupted.
    bool quick = false;
    Progress progress{};
    /// A name matches in any case. It always does in any Unicode normal form.
    bool any_case = false;
};

/// The ticks for which an entity lived, or had a name. After a restore it can live again.
struct Life {
    Entity entity;
    /// As `name_of` gives it at the last of the ticks.
    std::string name;
    /// From the first at which it was seen to the last, across any that were not looked at.
    TickRange ticks;
    /// Whether the tick before them was seen without it, so that `ticks.first` began it.
    bool began = false;
    /// The same for the tick after them, so that `ticks.end` ended it.
    bool ended = false;
};

struct Lives {
    /// By their first ticks.
    std::vector<Life> lives;
    Unseen unseen;
};

Result<Lives> lives(const Journal& journal, Entity entity, const LivesOptions& options = {});
/// Of every entity that had this name, for as long as it had it.
Result<Lives> lives(const Journal& journal, std::string_view name,
                    const LivesOptions& options = {});

} // namespace stele
