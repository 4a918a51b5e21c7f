// Which indexes a world has.
#pragma once

#include "world/index/indexed_type.hpp"

namespace stele::detail {

/// Memory for long answers. They share it, so that they can outlive their world.
struct SpareLists {
    std::mutex mutex;
    std::vector<std::vector<Entity>> lists;
    /// How many have been lent. `lists` has room for all, so giving one back cannot fail.
    std::size_t made = 0;
};

class Indexes {
  public:
    Indexes(Storage& storage, TypeRegistry& types, const CommandRunner& commands)
        : storage_(storage), types_(types), commands_(commands) {}

    /// Leaves nothing that points at a type or at its code. Until `attach`, they find nothing.
    void detach();
    /// Starts afresh with those that the game now declares.
    void attach();
    /// A `UsageError` when there is none.
    [[nodiscard]] LiveIndex& find(const LiveType& type, std::string_view path);

    /// Calls `visit(IndexedType&)` for each type that has an index, by name.
    template <class Visit> void each(const Visit& visit) const {
        for (IndexedType* type : attached_) visit(*type);
    }
    [[nodiscard]] Result<void> check() const;

    /// For a loop that writes keys. Never 0.
    std::uint64_t new_loop() { return last_loop_.fetch_add(1, std::memory_order_relaxed) + 1; }

  private:
    Storage& storage_;
    TypeRegistry& types_;
    const CommandRunner& commands_;
    /// Also those that are detached, since handles point into them.
    std::list<IndexedType> all_;
    std::vector<IndexedType*> attached_;
    std::shared_ptr<SpareLists> spare_lists_;
    std::atomic<std::uint64_t> last_loop_ = 0;
};

} // namespace stele::detail
