// The part of a query that does not depend on C++ types: which rows it visits.
#pragma once

#include <stele/detail/storage.hpp>
#include <stele/lock.hpp>
#include <stele/terms.hpp>

namespace stele {
class JobCommands;
class Snapshot;
} // namespace stele

namespace stele::detail {

/// Adjacent rows of one table; never none.
struct Run {
    const TableData* table = nullptr;
    std::size_t first = 0;
    std::size_t count = 0;
    /// Tells the loop that is at these rows from others, if it may write a key of an index.
    std::uint64_t loop = 0;

    [[nodiscard]] const Entity* entities() const {
        return reinterpret_cast<const Entity*>(table->entities->objects) + first;
    }
};

/// Tells a type's indexes that the game is given writable references to these rows.
void hand_out(const TypeData& type, const Run& rows);

enum class Need : std::uint8_t {
    with,
    without,
    optional,
    /// Starts a group of which one type is enough, and goes on with it.
    any_first,
    any_more,
    looked_up,
    not_looked_up,
};

class Match;

/// A row of a sorted query.
struct Ranked {
    std::uint64_t rank = 0;
    Entity entity;
};

/// The key or comparison of a sorted query.
struct Sorter {
    /// Tells it from the others that sort the same rows.
    std::uint64_t identity;
    /// Whether `rank` says it all. If not, that does nothing.
    bool ranks;
    /// Fills in the rank of each row.
    FunctionRef<void(const Run&, Ranked*)> rank;
    /// Negative if the first comes first, positive if the second does, and otherwise zero.
    FunctionRef<int(Entity, Entity)> compare;
};

struct Filter {
    /// A pair that rows must have, or must not.
    struct Given {
        const TypeData* relation = nullptr;
        Entity target;
        bool wanted = false;
    };

    explicit Filter(WorldData& of);
    /// Every member of an aspect.
    Filter(WorldData& of, std::string_view aspect);

    /// A `UsageError` when the type is not in the aspect of those before it. `as_object` says that
    /// the query hands it out as a C++ type.
    void add(const TypeData& type, Need need, bool as_object = false);
    void add(const TypeData& type, bool wanted, bool looked_up);
    void add_pair(const TypeData& relation, Entity target, bool wanted, bool looked_up);
    void add_any(std::span<const std::string_view> components);
    void order_by(const TypeData& relation);

    [[nodiscard]] std::span<const Given> pairs() const { return {given.data(), given_count}; }
    /// The first pair that rows must have; its relation is null if there is none.
    [[nodiscard]] Given driver() const;
    [[nodiscard]] Filter unordered() const;

    [[nodiscard]] std::size_t count() const;
    [[nodiscard]] Entity first() const;
    [[nodiscard]] std::vector<Entity> entities() const;
    /// The entity's row; its table is null unless the entity matches.
    [[nodiscard]] Run find(Entity entity) const;

    void each_immediate(FunctionRef<void(Entity)> visit) const;
    void each_in_parallel(FunctionRef<void(const Run&, JobCommands&)> visit) const;
    /// The distinct targets that it wants pairs of this relation to have. They lie in `room`.
    [[nodiscard]] std::span<const Entity> targets_of(const TypeData& relation,
                                                     std::array<Entity, 4>& room) const;
    /// `visit` gets a `Delta` for each of `types`.
    Result<void> each_change(const Snapshot& since, std::span<const TypeData* const> types,
                             FunctionRef<void(Entity, const Delta<void>*)> visit) const;
    Result<void> each_value_change(const Snapshot& since, const TypeData& type,
                                   FunctionRef<void(Entity, Delta<Value>)> visit) const;

    /// Despawns all but the first `kept`.
    [[nodiscard]] std::size_t truncate(std::size_t kept) const;

    WorldData* world;
    /// The terms that name only types. The world keeps one of these for each list of them.
    const Match* match;
    std::array<Given, 4> given{};
    std::size_t given_count = 0;
    /// The relation whose targets go before their sources, or null.
    const TypeData* order = nullptr;
    /// If not null, it orders the rows, or those of each depth. Only the start of a scan uses it.
    const Sorter* sorter = nullptr;
};

struct Scratch;
struct ScratchRelease {
    void operator()(Scratch* scratch) const;
};
/// Memory that the world lends, so that a query need not allocate.
using ScratchRef = std::unique_ptr<Scratch, ScratchRelease>;

/// Whether a loop hands out a writable type that has an index, and how.
enum class KeyWrites : std::uint8_t { none, by_row, by_span };

/// While it lasts, indexes watch the rows that a loop is at.
class WatchedLoop {
  public:
    WatchedLoop() = default;
    WatchedLoop(WatchedLoop&& other) noexcept : world_(other.world_), id_(other.id_) {
        other.id_ = 0;
    }
    WatchedLoop& operator=(WatchedLoop&&) = delete;
    ~WatchedLoop() {
        if (id_ != 0) end();
    }

    void begin(WorldData& world);
    [[nodiscard]] std::uint64_t id() const { return id_; }

  private:
    void end() noexcept;

    WorldData* world_ = nullptr;
    std::uint64_t id_ = 0;
};

/// One pass over a filter's rows, under a lock.
class Scan {
  public:
    explicit Scan(const Filter& filter, KeyWrites writes = KeyWrites::none);
    /// False at the end. With `one_will_do`, it tests no row after the first that passes.
    bool next(Run& run, bool one_will_do = false);

  private:
    bool next_in_tables(Run& run, bool one_will_do);
    bool next_source(Run& run);
    void sort(const Sorter& sorter);
    void sort_by_depth();

    Lock lock_;
    Filter filter_;
    const AspectData* aspect_ = nullptr;
    std::span<const TableData* const> tables_;
    /// The pair whose target's sources are walked in place of the tables; its relation may be null.
    Filter::Given driver_;
    /// If not null, it lists the entities to visit.
    ScratchRef sorted_;
    /// A row of the first table, a source's slot, or a place in `sorted_`.
    std::size_t position_ = 0;
    std::size_t longest_run_ = SIZE_MAX;
    WatchedLoop loop_;
};

} // namespace stele::detail
