/// @file
/// Changing a relation from several threads.
#pragma once

#include <stele/lock.hpp>
#include <stele/relation.hpp>

namespace stele {

namespace detail {

/// The writes of several threads, and the lock that they are made under.
class SharedWrites {
  public:
    SharedWrites(WorldData& world, TypeData& relation);
    SharedWrites(SharedWrites&& other) noexcept;
    SharedWrites& operator=(SharedWrites&&) = delete;
    ~SharedWrites() noexcept(false);

    void write(std::uint64_t job, FunctionRef<void(TypeData&, Queue&)> record);
    void close();

  private:
    struct Shards;
    Lock lock_;
    WorldData* world_;
    TypeData* relation_;
    std::unique_ptr<Shards> shards_;
};

} // namespace detail

/// A handle through which several threads can read and write one relation at once. Open it with
/// `World::shared_relation`. Open and close it on the thread that owns the world.
///
/// The handle locks the world, and reads see the pairs as they were when it was opened. The writes
/// are queued when it is closed, sorted by `job` and then in the order of the calls. For a
/// deterministic result, use each job number on only one thread.
template <class R> class SharedRelation : public Relation<const R> {
  public:
    void add(std::uint64_t job, Entity source, Entity target) {
        write(job, [&](Relation<R> pairs) { pairs.add(source, target); });
    }
    void add(std::uint64_t job, Entity source, Entity target, const R& payload) {
        write(job, [&](Relation<R> pairs) { pairs.add(source, target, payload); });
    }
    void set(std::uint64_t job, Entity source, Entity target, const R& payload) {
        write(job, [&](Relation<R> pairs) { pairs.set(source, target, payload); });
    }
    void remove(std::uint64_t job, Entity source, Entity target) {
        write(job, [&](Relation<R> pairs) { pairs.remove(source, target); });
    }

    /// Queues the writes and ends the lock. The destructor also does this. A later write throws
    /// `UsageError`.
    void close() { writes_.close(); }

  private:
    friend class World;
    explicit SharedRelation(detail::WorldData& world, detail::TypeData& type)
        : Relation<const R>(world, type), writes_(world, type) {}

    template <class Record> void write(std::uint64_t job, const Record& record) {
        writes_.write(job, [&](detail::TypeData& type, detail::Queue& queue) {
            record(Relation<R>(*this->world_, type, &queue));
        });
    }

    detail::SharedWrites writes_;
};

} // namespace stele
