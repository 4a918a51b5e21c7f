/// @file
/// Snapshots of a game that keeps its state in another ECS, or in containers of its own.
#pragma once

#include <stele/columns.hpp>
#include <stele/evolution.hpp>
#include <stele/snapshot.hpp>

namespace stele {

/// Settings for the constructor of a `Bridge`.
struct BridgeOptions {
    /// The context that adapters and migrations receive.
    Context context{};
    /// The highest entity index that is allowed, in the game and in a snapshot that is restored. It
    /// bounds the memory that a single huge id in a file can cost.
    std::uint32_t max_index = 1U << 24;
};

/// The base class of a bridge, which copies a game's state into snapshots and back. `save`,
/// `SaveSlots`, `Step`, `SnapshotRing` and the replay functions accept a bridge wherever they
/// accept a `World`. To write a bridge, override `write`, `read` and `commit`; docs/bridges.md has
/// an example.
///
/// A bridge's schema can have components, resources and inputs, but no relations. Each component
/// gets an aspect of its own, so each column keeps its own order.
///
/// If the derived class has a function `state()`, a replay passes the result of that function to
/// the game's tick function. Otherwise a replay passes the bridge itself.
class Bridge {
  public:
    virtual ~Bridge() = default;

    [[nodiscard]] const Schema& schema() const;
    [[nodiscard]] const BridgeOptions& options() const;

    /// Captures the game's state. It compares all of the state with the last snapshot or restore,
    /// and shares the pages that are equal.
    ///
    /// If the state cannot be saved, this throws `UsageError`. A save returns an error instead.
    [[nodiscard]] Snapshot snapshot();
    /// Like `snapshot`, but also gives each new entity an origin, which is the identity that a
    /// merge matches entities by. Saving a bridge calls this.
    [[nodiscard]] Snapshot full_snapshot();
    /// Replaces the game's state with the snapshot, or fails and changes nothing. A snapshot with
    /// an older schema is migrated first.
    ///
    /// A bridge cannot carry types that it does not declare, so `Unknown::carry` throws
    /// `UsageError`.
    Result<void> restore(const Snapshot& snapshot, RestoreOptions options = {});
    /// Returns the migrated snapshot that `restore` would put in place, without changing the game.
    Result<Snapshot> evolve(const Snapshot& snapshot, RestoreOptions options = {}) const;

    /// Adds a hook that runs after each restore, when the whole state is in place.
    void on_restore(std::function<void()> hook);
    /// Whether a restore is changing the game's state right now. The game's listeners can use this
    /// to tell a restore from normal play.
    [[nodiscard]] bool restoring() const;

  protected:
    explicit Bridge(Schema schema = {}, BridgeOptions options = {});
    Bridge(Bridge&& other) noexcept = default;
    Bridge& operator=(Bridge&& other) noexcept = default;

    /// Override this to pass all of the game's state to `out`.
    virtual void write(ColumnWriter& out) = 0;
    /// Override this to read the new state from `in` and keep it for `commit`. It must not change
    /// the game's state.
    virtual void read(ColumnReader& in) = 0;
    /// Override this to put the state that `read` kept into the game. It is called only if nothing
    /// has failed.
    ///
    /// An exception from it ends the program, because a half-restored state must never be played or
    /// saved.
    virtual void commit() = 0;

    /// Asks the running restore to call `read` and `commit` again, keeping transient data. Call it
    /// from a `commit` that ran the game's callbacks, which may have changed the state.
    void restore_again();

    /// Returns the schema, so that you can declare more types. Use the reference at once, and do
    /// not keep it.
    [[nodiscard]] Schema& edit_schema();
    /// Declares a component or a resource, as `Schema::component` and `Schema::resource` do. One
    /// C++ type can be declared several times, each time with a different `instance`.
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

    /// This deleter lets the destructor be inline, so that a game with RTTI can use a library that
    /// was built without it.
    struct DeleteCore {
        void operator()(detail::BridgeCore* core) const;
    };
    std::unique_ptr<detail::BridgeCore, DeleteCore> core_;
};

} // namespace stele
