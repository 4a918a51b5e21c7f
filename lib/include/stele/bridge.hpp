// Snapshots of a game that keeps its state in another ECS, or in containers of its own.
#pragma once

#include <stele/columns.hpp>
#include <stele/evolution.hpp>
#include <stele/snapshot.hpp>

namespace stele {

struct BridgeOptions {
    /// What adapters and migrations are given.
    Context context{};
    /// No entity has a higher index, in the game or in a snapshot that is restored. This bounds
    /// the memory that one odd id in a file can cost.
    std::uint32_t max_index = 1U << 24;
};

/// The base of a bridge, which moves a game's state into snapshots and back. Saves, slots, steps,
/// rings and replays take a bridge wherever they take a `World`.
///
/// Its schema has components, resources and inputs, but no relations. Each component gets an aspect
/// of its own, so each column has its own order.
///
/// If a bridge has a function `state()`, a replay passes what that returns to the game's tick.
/// Otherwise it passes the bridge.
class Bridge {
  public:
    virtual ~Bridge() = default;

    [[nodiscard]] const Schema& schema() const;
    [[nodiscard]] const BridgeOptions& options() const;

    /// Compares all of the game's state with the last snapshot or restore, and shares the pages
    /// that are equal. A state that cannot be saved is a `UsageError` here, and an error in a save.
    [[nodiscard]] Snapshot snapshot();
    /// The same, and gives each new entity an origin, which merges match entities by. Saving a
    /// bridge uses this.
    [[nodiscard]] Snapshot full_snapshot();
    /// Makes the game's state exactly the snapshot, or fails and changes nothing. A snapshot of an
    /// older schema is migrated first. A bridge cannot carry types that it does not declare, so
    /// `Unknown::carry` is a `UsageError`.
    Result<void> restore(const Snapshot& snapshot, RestoreOptions options = {});
    /// What `restore` would put in place. It changes nothing in the game.
    Result<Snapshot> evolve(const Snapshot& snapshot, RestoreOptions options = {}) const;

    /// Runs the hook after each restore, when the whole state is in place.
    void on_restore(std::function<void()> hook);
    /// Whether a restore is changing the game's state, so that a listener can tell.
    [[nodiscard]] bool restoring() const;

  protected:
    explicit Bridge(Schema schema = {}, BridgeOptions options = {});
    Bridge(Bridge&& other) noexcept = default;
    Bridge& operator=(Bridge&& other) noexcept = default;

    /// Gives all of the game's state to `out`.
    virtual void write(ColumnWriter& out) = 0;
    /// Takes what it needs from `in` and sets that aside. It must not change the game's state.
    virtual void read(ColumnReader& in) = 0;
    /// Puts what `read` set aside in place. It is called only if nothing has failed. Half a state
    /// must never be played on or saved, so an exception from it ends the program.
    virtual void commit() = 0;

    /// For a `commit` that has run the game's callbacks, which may have changed the state. The
    /// restore then calls `read` and `commit` again, keeping transient data.
    void restore_again();

    /// For declaring more. Use the reference at once, and do not keep it.
    [[nodiscard]] Schema& edit_schema();
    /// As `Schema::component` or `Schema::resource`, but one C++ type can be declared several
    /// times, each with another `instance`.
    template <class T> void declare(Role role, std::string name, std::uint64_t instance) {
        static_assert(std::is_same_v<T, std::remove_cvref_t<T>>,
                      "stele: declare a type without const or &");
        detail::TypeKey key = detail::type_key<T>();
        key.address += instance;
        declare({role, std::move(name)}, key, detail::storable_of<T>);
    }

  private:
    friend class detail::BridgeCore;
    void declare(Declaration declaration, detail::TypeKey key, const detail::Storable& storable);

    /// It lets the destructor be inline, so that a game with RTTI can use a library built without.
    struct DeleteCore {
        void operator()(detail::BridgeCore* core) const;
    };
    std::unique_ptr<detail::BridgeCore, DeleteCore> core_;
};

} // namespace stele
