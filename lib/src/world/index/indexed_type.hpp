// The indexes of one component type.
//
// A write only notes whose key may have changed, and the next look-up reads those keys as `get`
// would. So nothing here depends on how a value was written, or on when a look-up was last made.
#pragma once

#include "world/binding/key_reader.hpp"
#include "world/commands/command_runner.hpp"
#include "world/index/key_table.hpp"
#include "world/index/watched_bytes.hpp"

#include <list>

namespace stele::detail {

class IndexedType;
struct SpareLists;

/// What an `Index` points at. It lasts as long as its world.
struct LiveIndex {
    struct Contents {
        Contents(const LiveType& type, const DeclaredIndex& declared)
            : reader(type.objects.plan(), *type.declared, declared.path, type.context),
              table(reader.width()), unique(declared.unique) {}

        KeyReader reader;
        KeyTable table;
        bool unique;
    };

    LiveIndex(IndexedType& type, std::string key_path, std::uint64_t key_layout,
              std::shared_ptr<SpareLists> lists)
        : owner(type), path(std::move(key_path)), layout(key_layout),
          spare_lists(std::move(lists)) {}

    [[nodiscard]] std::string name() const;

    IndexedType& owner;
    const std::string path;
    /// Of the key's C++ type, or 0. A handle may be older than a reload that changes it.
    const std::uint64_t layout;
    /// For the answers that are too long to hold their entities themselves.
    const std::shared_ptr<SpareLists> spare_lists;
    /// Nothing if the world's schema has it no longer.
    std::optional<Contents> contents;
};

class IndexedType final : public KeyChanges {
  public:
    IndexedType(const LiveType& type, const Storage& storage, const CommandRunner& commands)
        : component(&type), storage_(storage), commands_(commands) {}

    /// It stays at this address through every reload, even one that renames it.
    const LiveType* const component;
    std::string name;

    /// Drops all that it holds of the type and of its keys.
    void detach();
    /// Starts afresh with these indexes, all of which are the type's.
    void attach(LiveType& type, std::span<const DeclaredIndex> declared,
                const std::shared_ptr<SpareLists>& spare_lists);
    /// Null when there is none.
    [[nodiscard]] LiveIndex* find(std::string_view path);
    /// Whether the world's contents are being overwritten or destroyed.
    [[nodiscard]] bool is_being_replaced() const { return commands_.lock.drops_changes(); }

    /// Must come before a look-up. A `UsageError` if earlier ones may have been wrong.
    STELE_DETAIL_INLINE void catch_up() {
        if (state_.load(std::memory_order_acquire) != State::current) [[unlikely]] {
            compare_watched();
        }
    }
    /// Of a bucket whose group is large.
    void copy_many(KeyTable& table, const KeyTable::Bucket& bucket, std::vector<Entity>& to) {
        const std::scoped_lock lock(mutex_);
        const std::span<const Entity> many = table.many(bucket);
        to.assign(many.begin(), many.end());
    }
    [[nodiscard]] std::vector<Entity> duplicates(const KeyTable& table) {
        const std::scoped_lock lock(mutex_);
        return table.duplicates();
    }

    /// That no write has been missed, and no two entities share a unique key.
    [[nodiscard]] Result<void> check();

  private:
    /// All that decides which queued values `get` shows; see `PendingWrites::find`.
    struct Turn {
        std::size_t done = 0;
        std::size_t first_own = 0;
        Entity subject;
    };

    bool is_outdated(std::uint32_t slot) override;
    [[nodiscard]] bool rows_are_whole() const override;
    [[nodiscard]] std::uint64_t structure() const override {
        return aspect_of(*type_).changes + storage_.main.changes;
    }

    void compare_watched();
    void refresh();
    void follow_turn();
    void read_key(std::uint32_t slot);
    /// False if the watched keys cannot be compared as bytes.
    bool watch_bytes();

    /// Whoever has the slot or had it last, and what `get` finds for it, or null.
    [[nodiscard]] std::pair<Entity, void*> value_in(std::uint32_t slot) const;
    [[nodiscard]] bool differs(std::uint32_t slot);
    template <class Visit> void each_slot(const Visit& visit) const;
    [[nodiscard]] Error late_write(std::uint32_t slot) const;
    [[nodiscard]] Result<void> check_unique(const LiveIndex& index);

    const Storage& storage_;
    const CommandRunner& commands_;
    /// Null while it is detached.
    const LiveType* type_ = nullptr;
    std::list<LiveIndex> all_;
    /// Those that have contents.
    std::vector<LiveIndex*> declared_;
    /// What `WatchedBytes` can compare all keys in, or 0 if some are not just bytes of the object.
    std::size_t unit_ = 0;
    Turn turn_;
    KeyBuffer buffer_;
    WatchedBytes watched_;
};

} // namespace stele::detail
