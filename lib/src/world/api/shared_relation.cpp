#include <stele/shared_relation.hpp>

#include "world/core/core.hpp"

namespace stele::detail {

/// A job always writes to the same shard, so its commands keep their order.
struct SharedWrites::Shards {
    struct alignas(64) Shard {
        std::mutex mutex;
        Queue queue;
        /// The job of each command.
        std::vector<std::uint64_t> jobs;
    };
    std::array<Shard, 13> all;
};

SharedWrites::SharedWrites(WorldData& world, TypeData& relation)
    : lock_(world), world_(&world), relation_(&relation), shards_(std::make_unique<Shards>()) {
    LiveRelation& pairs = relation_of(relation);
    commands_of(*world_).lock.require_mutable("share", &pairs);
    ++pairs.sharers;
}

SharedWrites::SharedWrites(SharedWrites&& other) noexcept = default;

// NOLINTNEXTLINE(bugprone-exception-escape): as a lock's does
SharedWrites::~SharedWrites() noexcept(false) { close(); }

void SharedWrites::write(std::uint64_t job, FunctionRef<void(TypeData&, Queue&)> record) {
    if (shards_ == nullptr) {
        misuse(cat("the shared relation ", live(*relation_).name(), " has been closed"));
    }
    Shards::Shard& shard = shards_->all[job % shards_->all.size()];
    const std::scoped_lock lock(shard.mutex);
    record(*relation_, shard.queue);
    shard.jobs.resize(shard.queue.commands().size(), job);
}

void SharedWrites::close() {
    if (shards_ == nullptr) return;
    LiveRelation& pairs = relation_of(*relation_);
    commands_of(*world_).lock.require_mutable("close the shared relation", &pairs);
    using Write = std::pair<std::uint64_t, const Command*>;
    std::vector<Write> writes;
    for (const Shards::Shard& shard : shards_->all) {
        for (std::size_t i = 0; i < shard.jobs.size(); ++i) {
            writes.emplace_back(shard.jobs[i], &shard.queue.commands()[i]);
        }
    }
    std::ranges::stable_sort(writes, {}, &Write::first);
    for (const Write& each : writes) commands_of(*world_).spawner.enqueue(*each.second);
    shards_.reset();
    --pairs.sharers;
    lock_.release();
}

} // namespace stele::detail
