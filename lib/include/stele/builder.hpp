/// @file
/// Making a snapshot without a world.
#pragma once

#include <stele/limits.hpp>
#include <stele/snapshot.hpp>

namespace stele {

/// Builds a snapshot from type names and dynamic values, without any C++ types. A call that fails
/// changes nothing. `build` checks the rules that involve several entities, such as that a target
/// must be alive.
///
/// By default, rows and sources are ordered by ascending entity index. The next generation of a
/// free slot is one more than the highest generation of that slot that any value or pair mentions.
class SnapshotBuilder {
  public:
    /// What `order_sources` does with a living entity that is listed but is not a source of the
    /// target.
    enum class Strangers : std::uint8_t { refuse, skip };

    explicit SnapshotBuilder(const Schema& schema, const Limits& limits = {});
    SnapshotBuilder(SnapshotBuilder&&) noexcept;
    SnapshotBuilder& operator=(SnapshotBuilder&&) noexcept;
    ~SnapshotBuilder();

    /// Adds an entity with exactly this index and generation.
    Result<void> spawn(Entity entity);
    Result<void> add(Entity entity, std::string_view component, const Value& value = {});
    /// Appends a pair to the source's list of targets. The target may be spawned later.
    Result<void> link(Entity source, std::string_view relation, Entity target,
                      const Value& payload = {});
    /// Sets a resource's value. A resource that is never set is zero.
    Result<void> set_resource(std::string_view name, const Value& value);

    /// Appends an event to a reader's unread events, in the form that `Snapshot::unread` returns.
    Result<void> add_unread(std::string_view reader, const Value& event);

    /// Puts `sources` first in the target's list of sources, in the given order. Dead entities are
    /// skipped.
    Result<void> order_sources(std::string_view relation, Entity target,
                               std::vector<Entity> sources,
                               Strangers strangers = Strangers::refuse);
    /// Puts `entities` first in their tables of `aspect`, in the given order, after the entities of
    /// earlier calls. Entities that are not in the aspect are skipped.
    void order_rows(std::span<const Entity> entities, std::string_view aspect = {});
    /// Makes `next` the handle that its slot gives out next. It has no effect if the slot is in
    /// use.
    void set_free_slot(Entity next);

    /// Returns the snapshot, after the same validation that a loaded file gets.
    Result<Snapshot> build() const;

  private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace stele
