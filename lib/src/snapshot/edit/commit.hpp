// The parts of `Editor::commit`.
#pragma once

#include "snapshot/edit/editor.hpp"

namespace stele::detail {

class Commit {
  public:
    /// `room` is what is left of `max_bytes`.
    Commit(const Editor& edits, std::uint64_t room)
        : editor(edits), slots(edits.slots), base(state_of(edits.base())), room_(room) {}

    Result<Snapshot> run(const std::shared_ptr<const Schema>& schema);

    /// Visits the living owners that have edits of a type by ascending index, with their values.
    using VisitOwner = FunctionRef<Result<void>(Entity owner, std::span<const Edit* const> values)>;
    Result<void> each_owner(const TypeEdits& type, VisitOwner visit) const;
    Result<void> take_room(std::uint64_t bytes);
    /// Adds a section, with the shape of `old` if that has the same types.
    void add(SectionKind kind, std::span<const TypeEdits* const> types, std::vector<Column> columns,
             const Section* old);

    /// Moves the slot of a dead handle past it, if that is free and may move.
    void keep_dead(Entity handle);
    /// As in `SlotEdits`, after those moves.
    [[nodiscard]] std::uint32_t generation(std::uint32_t slot) const {
        return std::max(slots.generation(slot), generation_of(raised_, slot));
    }
    [[nodiscard]] bool alive(Entity entity) const { return slots.alive(entity); }

    const Editor& editor;
    const SlotEdits& slots;
    const State& base;

  private:
    Result<void> write_values(const TypeEdits& type);
    void write_free_slots();

    std::uint64_t room_;
    Generations raised_;
    std::vector<SectionRef> sections_;
};

Result<void> write_tables(Commit& commit);
Result<void> write_pairs(Commit& commit, const TypeEdits& relation);

} // namespace stele::detail
