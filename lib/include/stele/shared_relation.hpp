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

/// A relation that several threads read and write at once. It locks the world, and reads see the
/// pairs as they were at its opening. Writes are queued at its close, by job number and then in the
/// order of the calls; so give each number to one thread. Open and close it on the world's thread.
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

    /// The destructor does this too. A write after it is a `UsageError`.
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
