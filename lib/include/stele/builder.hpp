#pragma once

#include <stele/limits.hpp>
#include <stele/snapshot.hpp>

namespace stele {

/// Makes a snapshot from names and dynamic values. A call that fails changes nothing. Rules that
/// span entities, such as that a target must live, are checked by `build`.
///
/// Unless told otherwise, rows and sources go by ascending index and each free slot is just past
/// the last generation of it that a value or pair mentions.
class SnapshotBuilder {
  public:
    /// What to do about a living entity that is listed as a source but is not one.
    enum class Strangers : std::uint8_t { refuse, skip };

    explicit SnapshotBuilder(const Schema& schema, const Limits& limits = {});
    SnapshotBuilder(SnapshotBuilder&&) noexcept;
    SnapshotBuilder& operator=(SnapshotBuilder&&) noexcept;
    ~SnapshotBuilder();

    Result<void> spawn(Entity entity);
    Result<void> add(Entity entity, std::string_view component, const Value& value = {});
    /// Appends to the source's targets. The target may be spawned later.
    Result<void> link(Entity source, std::string_view relation, Entity target,
                      const Value& payload = {});
    /// A resource that is never set is zero.
    Result<void> set_resource(std::string_view name, const Value& value);

    /// Appends to what a reader has yet to read; see `Snapshot::unread`.
    Result<void> add_unread(std::string_view reader, const Value& event);

    /// These come first in the target's list, in this order. Dead entities are passed over.
    Result<void> order_sources(std::string_view relation, Entity target,
                               std::vector<Entity> sources,
                               Strangers strangers = Strangers::refuse);
    /// These come first in their tables of `aspect`, in this order, after those of earlier calls.
    /// Entities that are not in the aspect are passed over.
    void order_rows(std::span<const Entity> entities, std::string_view aspect = {});
    /// The handle that a slot will give out next. Passed over if the slot is in use.
    void set_free_slot(Entity next);

    Result<Snapshot> build() const;

  private:
    struct Impl;
    std::unique_ptr<Impl> impl_;
};

} // namespace stele
