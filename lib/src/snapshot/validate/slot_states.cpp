#include "snapshot/validate/slot_states.hpp"

#include "snapshot/index/slot_index.hpp"

namespace stele::detail {

/// False if the slot is taken.
STELE_DETAIL_INLINE bool SlotStates::add(Entity id, std::uint16_t flags) {
    std::uint16_t& state = states_[id.index()];
    if (state != 0) return false;
    state = static_cast<std::uint16_t>(low_bits(id) | flags);
    if (id.generation() >= high) high_[id.index()] = id.generation();
    return true;
}

/// The rows of a table in any aspect but the main one get a mark.
Result<void> SlotStates::add_table(const Section& table) {
    const Shape& shape = *table.shape;
    const bool main = shape.aspect().empty();
    std::optional<Entity> bad;
    each_head_while<Entity>(table.columns[0], [&](Entity id) {
        if (can_be_saved(id) && (main ? add(id, living) : alive(id) && mark(id))) {
            return true;
        }
        bad = id;
        return false;
    });
    if (!bad) return {};
    if (!can_be_saved(*bad)) {
        return invalid(shape.label(), " holds ", *bad, ", which cannot be a saved entity");
    }
    if (!main && !alive(*bad)) {
        return invalid(shape.label(), " holds ", *bad, ", which is not alive");
    }
    return invalid("slot ", bad->index(), " has two rows, one in ", shape.label());
}

Result<SlotStates> SlotStates::of(const State& state) {
    SlotStates slots;
    slots.states_ = SlotMap<std::uint16_t>(dense_slots(state));
    // The tables of one aspect that have put marks.
    std::vector<const Section*> marking;
    const auto clear_marks = [&] {
        for (const Section* table : std::exchange(marking, {})) {
            each_head<Entity>(table->columns[0], [&](Entity id) { slots.unmark(id); });
        }
    };
    // Tables sort by aspect with the main one first, so the living are known before any other.
    for (const SectionRef& section : state.sections) {
        const Shape& shape = *section->shape;
        if (shape.kind != SectionKind::table) continue;
        if (!marking.empty() && marking[0]->shape->aspect() != shape.aspect()) clear_marks();
        STELE_TRY(slots.add_table(*section));
        if (!shape.is_main_table()) marking.push_back(section.get());
    }
    clear_marks();
    for (const Entity next : heads_of<Entity>(column_of(state.find(SectionKind::free_slots)))) {
        if (next.generation() == 0 || !slots.add(next, 0)) {
            return invalid("slot ", next.index(), " cannot be listed as free");
        }
    }
    return slots;
}

} // namespace stele::detail
