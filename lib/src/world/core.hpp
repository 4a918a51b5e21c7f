// What a `World` owns.
//
// Wherever one operation touches several types or aspects, it goes in the order of their names, so
// that the order in which they were declared changes nothing.
//
// With no lock a structural change is made and then finished; under one it waits in the queue, as a
// `Command`. The game's callbacks, constructors and destructors run under a lock, so no
// change ever starts inside another.
#pragma once

#include "types/attempt.hpp"
#include "world/despawner.hpp"
#include "world/foresight.hpp"
#include "world/involvement.hpp"
#include "world/live_resource.hpp"
#include "world/matches.hpp"
#include "world/observers.hpp"
#include "world/pending_writes.hpp"
#include "world/scratch.hpp"
#include "world/slots.hpp"
#include "world/spawner.hpp"
#include "world/type_set.hpp"

#include <stele/world.hpp>

#include <atomic>

namespace stele::detail {

class Parallel;

/// Anything but `open` comes with a lock, and does not queue changes.
enum class Mode : std::uint8_t {
    open,
    parallel, ///< They are misuse.
    adapting, ///< The same.
    /// The world is being overwritten or destroyed, and they are dropped: they come from
    /// destructors.
    replacing,
};

struct Issued {
    /// How many entities, components or pairs it changed.
    std::size_t count = 0;
    bool queued = false;

    [[nodiscard]] Outcome outcome() const {
        return queued ? Outcome(Outcome::State::queued) : Outcome(count != 0);
    }
};

class Core : public WorldData {
  public:
    Core(const Schema& declared, WorldOptions world_options);
    Core(const Core&) = delete;
    Core& operator=(const Core&) = delete;
    ~Core();

    // type_set.cpp: which types it has.
    Result<void> extend(const Schema& more);
    /// Makes these the world's types, and returns the ones before. The caller must empty those that
    /// go on the shelf, or switch back.
    TypeSet switch_types(TypeSet next);

    // core.cpp: types and aspects.
    /// Null when there is none. It may be carried.
    [[nodiscard]] LiveType* find_type(Role role, std::string_view name) const;
    /// A `UsageError` when the game does not declare it.
    [[nodiscard]] LiveType& named(Role role, std::string_view name) const;
    [[nodiscard]] const Aspect& named_aspect(std::string_view name) const;
    [[nodiscard]] Aspect& main_aspect() const { return static_cast<Aspect&>(*main); }
    [[nodiscard]] STELE_DETAIL_INLINE bool alive(Entity entity) const {
        return main->find(entity).table != nowhere;
    }
    /// For this many more saved entities.
    [[nodiscard]] STELE_DETAIL_INLINE bool has_room(std::size_t count) const {
        return count <= options.max_entities - size && count <= slots.available();
    }
    void free_slot(Entity entity) {
        --(entity.is_local() ? local_size : size);
        (entity.is_local() ? local_slots : slots).release(entity);
    }

    // deferring.cpp: when commands run.
    [[nodiscard]] bool locked() const { return locks.load(std::memory_order_relaxed) != 0; }
    /// How many of the locks are the library's own, around an operation or a callback.
    [[nodiscard]] int holds() const { return locks.load(std::memory_order_relaxed) / one_hold; }
    /// `type` and `entity` are for the message, and may be null.
    void require_open(std::string_view action, const LiveType* type = nullptr,
                      Entity entity = {}) const;
    void require_unlocked(std::string_view action) const;
    /// Also that no spawn waits in a command buffer, or none but local ones.
    void require_settled(std::string_view action, bool locals_too) const;
    /// Whether `issue` would do nothing but `operate`; and the same for an `add` or `set`.
    [[nodiscard]] bool runs_at_once() const { return !locked() && spawner.unborn_count() == 0; }
    [[nodiscard]] bool runs_at_once(const LiveType& type, Entity entity, Entity target = {}) const {
        return runs_at_once() && !type.holds_entities && !entity.is_local() && !target.is_local();
    }
    /// Into `buffer`, unless that is null.
    Issued issue(const Command& command, Queue* buffer = nullptr);
    /// For work on all that a query matches, which is copied if it has to wait.
    template <class Work> Issued issue_work(const Work& work, std::string_view action) {
        if (locked()) return defer_work(work, action);
        return {operate(work)};
    }
    /// Runs `work` under a lock, and finishes. The world must not be locked.
    template <class Work> STELE_DETAIL_INLINE std::size_t operate(const Work& work) {
        std::size_t count = 0;
        {
            const Sole sole(locks);
            count = work();
        }
        finish();
        return count;
    }
    /// Must come before a command joins a command buffer.
    void begin_recording(Queue& buffer) const {
        if (buffer.empty()) buffer.begun_at = restores;
    }
    /// Moves a command of another queue to the end of the world's. There must be a lock.
    void enqueue(const Command& command);
    /// The command buffer that holds the spawn of one of its entities, or null.
    [[nodiscard]] Queue* buffer_for(const Command& command) const;
    /// If it names an entity that has yet to be born, puts it behind that spawn, and says so.
    bool postpone(const Command& command);
    /// Tells the observers what was posted. Then, unless the world is locked, runs the queue and
    /// throws the first exception that `guard` caught, or drops it if `quietly`.
    STELE_DETAIL_INLINE void finish(bool quietly = false) {
        observers.dispatch();
        if ((!queue.empty() || failure_) && !locked()) settle(quietly);
    }
    /// False if `action` threw.
    template <class Action> bool guard(const Action& action) {
        std::exception_ptr thrown = attempt(action);
        if (!thrown) return true;
        if (!failure_) failure_ = std::move(thrown);
        return false;
    }

    // changes.cpp: what commands do. Returns how many things it changed.
    std::size_t run(const Command& command);

    // capture.cpp
    /// For the one snapshot or restore that is about to age the marks.
    Expired expired_references();
    /// It does not look for local handles.
    Snapshot capture(Pass pass);
    Snapshot checked_capture(Pass pass);
    /// A `UsageError` after a write that left no mark. The next capture will have that write.
    void require_no_stale_write(const Snapshot& tracked);

    /// Under the types that the game declares in `own`, which become the world's.
    Result<void> restore(const Snapshot& snapshot, const TypeSet& own, RestoreOptions how);
    [[nodiscard]] Result<void> check();
    Parallel& parallel();

    TypeSet schemas;
    /// A copy of `schemas.own` that stays where it is, for `World::schema`.
    Schema shown;
    const WorldOptions options;
    /// In the order of the entries of `schemas.all`; null for an input. They outlive the tables and
    /// queues that use them.
    std::vector<std::unique_ptr<LiveType>> types;
    std::vector<std::unique_ptr<LiveType>> shelf;
    std::vector<LiveRelation*> relations;
    Involvement involvement;
    /// Whether any of them does.
    bool cascades = false;
    std::vector<LiveResource*> resources;
    std::vector<LiveReader*> readers;

  private:
    std::map<std::string, Aspect, std::less<>> aspects_by_name_;

  public:
    /// The main one first.
    std::vector<Aspect*> aspects;
    Slots slots;
    Slots local_slots;
    std::size_t size = 0;
    std::size_t local_size = 0;
    /// How often the game has restored a snapshot.
    std::uint64_t restores = 0;

    /// A `Lock` counts as 1, and a `Hold` as `one_hold`.
    std::atomic<int> locks = 0;
    static constexpr int one_hold = 1 << 20;
    std::atomic<Mode> mode = Mode::open;
    Queue queue;
    PendingWrites pending{*this};
    Foresight foresight{*this};
    Spawner spawner{*this};
    Despawner despawner{*this};
    Observers observers{*this};
    Matches matches;
    ScratchPool scratch;

  private:
    /// The only lock. No other thread may use a world that changes, so it need not count.
    struct Sole {
        explicit Sole(std::atomic<int>& of) : count(of) {
            count.store(one_hold, std::memory_order_relaxed);
        }
        Sole(const Sole&) = delete;
        Sole& operator=(const Sole&) = delete;
        ~Sole() {
            count.store(count.load(std::memory_order_relaxed) - one_hold,
                        std::memory_order_relaxed);
        }
        std::atomic<int>& count;
    };

    Aspect& make_aspect(const std::string& name, bool transient);
    std::unique_ptr<LiveType> take_type(const SchemaEntry& entry, bool carried,
                                        const LiveType* relation);
    void index_types();

    void admit(const Command& command) const;
    Issued defer(const Command& command);
    Issued defer_work(std::function<void()> work, std::string_view action);
    void settle(bool quietly);

    /// The sum of the aspects' and relations' counts of changes, at `expired_references`.
    std::uint64_t changes_seen_ = 0;
    std::exception_ptr failure_;
    std::unique_ptr<Parallel> parallel_;
};

/// A lock whose end runs nothing, for use inside an operation.
class Hold {
  public:
    explicit Hold(Core& core) : core_(core) {
        core.locks.fetch_add(Core::one_hold, std::memory_order_relaxed);
    }
    Hold(const Hold&) = delete;
    Hold& operator=(const Hold&) = delete;
    ~Hold() { core_.locks.fetch_sub(Core::one_hold, std::memory_order_relaxed); }

  private:
    Core& core_;
};

/// The same, in another mode than `open`.
class Closed {
  public:
    /// A `UsageError` that names `action` unless the world is open.
    Closed(Core& core, Mode mode, std::string_view action);
    Closed(const Closed&) = delete;
    Closed& operator=(const Closed&) = delete;
    ~Closed() { core_.mode = Mode::open; }

  private:
    Hold hold_;
    Core& core_;
};

/// Gives a world other types until the end of a scope, or for good.
class TypeTrial {
  public:
    TypeTrial(Core& core, const TypeSet& types) : core_(core) {
        if (types.all != core.schemas.all) before_ = core.switch_types(types);
    }
    TypeTrial(const TypeTrial&) = delete;
    TypeTrial& operator=(const TypeTrial&) = delete;
    ~TypeTrial() {
        if (before_) core_.switch_types(std::move(*before_));
    }

    void keep() { before_.reset(); }

  private:
    Core& core_;
    std::optional<TypeSet> before_;
};

struct WorldAccess {
    static WorldData& data(const World& world) { return *world.data_; }
};

inline Core& core_of(WorldData& data) { return static_cast<Core&>(data); }
inline Core& core_of(const World& world) { return core_of(WorldAccess::data(world)); }

/// `previous` if it has these columns; otherwise a new section, which replaces it when `commit`.
SectionRef reuse_section(SectionRef& previous, const ShapeRef& shape,
                         const std::vector<Column>& columns, bool commit);

} // namespace stele::detail
