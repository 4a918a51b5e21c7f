// All that a player can do to a world. `Real` passes it on to stele, and `Naive` works it out.
#pragma once

#include "model/types.hpp"

#include <stele/batch.hpp>
#include <stele/events.hpp>
#include <stele/relation.hpp>

#include <functional>

namespace model {

using Entities = std::vector<Entity>;
using Kind = stele::PairEvent::Kind;
using Cause = stele::PairEvent::Cause;

/// A component, or a pair without its source.
struct Part {
    Type type = armor;
    Datum datum{};
    Entity target{};
};

/// What a spawn can take where C++ wants the types at compile time. The last two can be local.
inline const std::array<std::vector<Type>, 7> shapes{{{},
                                                      {armor},
                                                      {bag, armor, child_of},
                                                      {likes, burning, frozen, sprite, needs},
                                                      {armor, burning_pair, follows, dazed},
                                                      {sprite},
                                                      {follows}}};

struct Spawn {
    /// The first two take one of the `shapes`.
    enum class Form : std::uint8_t { one, many, from_template, many_from_template };
    Form form = Form::one;
    bool local = false;
    std::size_t shape = 0;
    std::vector<Part> parts{};
    std::size_t count = 1;
    /// Overrides a template's `Armor`, plus the index. Many also get `Needs` to each of `needed` in
    /// turn.
    std::optional<int> own_armor{};
    std::array<Entity, 2> needed{};
};

enum class Op : std::uint8_t {
    despawn,
    add,
    set,
    remove,
    insert,
    move,
    remove_targets,
    remove_sources,
    clear,
    // These never wait.
    edit,
    edit_payloads,
    set_field,
};

struct Command : Part {
    Op op = Op::despawn;
    Entity entity;
    stele::Placement placement{};
    bool by_name = false;

    [[nodiscard]] bool puts() const { return op == Op::add || op == Op::set || op == Op::insert; }
};

enum class Via : std::uint8_t { world, buffer };
/// In place of a count, for an `Outcome` that is queued.
inline constexpr std::size_t queued = SIZE_MAX;

struct Term {
    Type type;
    bool wanted;
    bool looked_up;
    std::optional<Entity> target{};
};

/// All of an aspect or, if `typed`, a query with two types:
///
///     main    Armor, Optional<Bag>
///     render  Sprite, Lookup<Bag>
///     status  Burning, Optional<Lookup<Armor>>
struct Filter {
    Aspect aspect = primary;
    bool typed = false;
    std::vector<Term> terms{};
    std::vector<Type> any_of{};
    /// By `ChildOf`.
    bool parents_first = false;
};

/// What a query's callback gets: the `n` of two values, which it may write. Either can be null.
struct Row {
    Entity entity;
    int* first = nullptr;
    int* second = nullptr;
    Entity target{};
};
using Visit = std::function<void(const Row&)>;
enum class Loop : std::uint8_t { each, range_for, each_span, each_immediate };
/// Of a typed filter: by the key `n % 5` of its first type, or by a comparison that puts a higher
/// `n` first.
enum class Sort : std::uint8_t { by_key, by_comparison };
/// What one row of a `par_each` asks for.
using Job = std::variant<std::monostate, Command, Spawn>;

struct Batch {
    Filter filter;
    std::vector<std::pair<Part, stele::IfPresent>> additions{};
    std::vector<std::pair<Type, stele::IfAbsent>> removals{};
};

/// The `n` of a component, or the length of a bag's text.
struct Key {
    Type type = armor;
    bool of_text = false;
    int number = 0;

    [[nodiscard]] int of(const Datum& datum) const {
        return of_text ? static_cast<int>(datum.length) : datum.n;
    }
};

struct SharedWrite {
    std::uint64_t job;
    Command command;
};

/// The `n` of `Armor` and of `Bag`, before and after.
struct Change {
    Entity entity;
    std::array<std::optional<int>, 4> values;
};

/// What a reader or an observer is told.
struct Notice {
    std::optional<Type> type{};
    Entity entity{};
    Entity target{};
    Kind kind = Kind::added;
    Cause cause = Cause::direct;
    std::optional<int> n{};
};
using Listener = std::function<void(const Notice&)>;
enum class Hook : std::uint8_t { add, remove, pair, despawn, restore };

enum class Question : std::uint8_t { targets, sources, descendants, ancestors, any_sources };
/// The way that a snapshot takes before it is kept.
enum class Trip : std::uint8_t { none, binary, json, binary_file, json_file };
inline constexpr std::size_t save_slots = 4;

class Subject {
  public:
    virtual ~Subject() = default;

    virtual std::size_t size() const = 0;
    virtual bool alive(Entity entity) const = 0;
    virtual std::optional<Datum> get(Type type, Entity entity, Entity target) const = 0;
    virtual std::vector<Type> types(Entity entity) const = 0;
    virtual Entities ask(Question question, Type relation, Entity entity) const = 0;
    virtual Entities select(const Filter& filter) = 0;
    /// There must be an index on it.
    virtual Entities look_up(const Key& key) const = 0;

    virtual Entities spawn(const Spawn& request, Via via) = 0;
    /// How many things changed, or `queued`; for the buffer, its size.
    virtual std::size_t issue(const Command& command, Via via) = 0;
    virtual std::size_t edit(const Command& command) = 0;
    /// Asks once for a pointer to a component or payload. The result writes `n` through it, and is
    /// null if there is none.
    virtual std::function<void(int)> keep_reference(Type type, Entity entity, Entity target) = 0;
    /// Unless `by_name`, through a reference that is as old as the world's first such call.
    virtual void set_clock(const Datum& datum, bool by_name) = 0;
    virtual std::size_t apply(const Batch& batch) = 0;
    virtual std::size_t truncate(const Filter& filter, std::size_t kept) = 0;
    virtual std::size_t despawn_all(Type component) = 0;
    virtual void extend() = 0;

    virtual void locked(const std::function<void()>& body) = 0;
    virtual void end_buffer(bool applying) = 0;
    virtual void share(Type relation, const std::vector<SharedWrite>& writes) = 0;

    virtual void each(const Filter& filter, Loop loop, const Visit& visit) = 0;
    /// Not by `each_span`.
    virtual void each_sorted(const Filter& filter, Sort sort, Loop loop, const Visit& visit) = 0;
    /// A row has the payload and the target's `Armor`, which `Burning` and `ChildOf` require. Only
    /// `Likes` and `Follows` are written.
    virtual void each_pair(const Filter& filter, Type relation, const Visit& visit) = 0;
    virtual void par_each(const Filter& filter, const std::function<Job(const Row&)>& visit) = 0;
    /// `each_target` or `each_source`.
    virtual void each_end(Type relation, Entity entity, bool of_targets, const Visit& visit) = 0;
    virtual std::vector<Change> changes(const Filter& filter, std::size_t slot) = 0;

    virtual std::optional<Notice> next(std::size_t reader) = 0;
    virtual void drain(std::size_t reader, const Listener& listener) = 0;
    /// One of any type is told no values.
    virtual std::uint64_t observe(Hook hook, std::optional<Type> type, Listener listener) = 0;
    virtual bool forget(std::uint64_t observer) = 0;

    /// Returns the hash.
    virtual std::uint64_t snapshot(std::size_t slot, Trip trip) = 0;
    virtual void restore(std::size_t slot, bool keep_transient) = 0;
    /// Starts again with an empty world, declared in another order. The snapshots stay.
    virtual void renew(std::uint32_t order) = 0;
};

} // namespace model
