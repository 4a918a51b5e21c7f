#include "snapshot/index/slot_index.hpp"

namespace stele::detail {

std::size_t dense_slots(const State& state) {
    const Section* free = state.find(SectionKind::free_slots);
    return 1 + state.size + (free == nullptr ? 0 : free->rows());
}

Result<SlotIndex> SlotIndex::of(const State& state) {
    SlotIndex places;
    places.main_ = SlotMap<Place>(dense_slots(state));
    std::uint32_t number = 0;
    // The main aspect's tables sort first, so the living are known before any other aspect is read.
    for (const SectionRef& section : state.sections) {
        ++number;
        const Shape& shape = *section->shape;
        if (shape.kind != SectionKind::table) continue;
        const bool main = shape.aspect().empty();
        SlotMap<Place>& slots = main ? places.main_ : places.others_[std::string(shape.aspect())];
        std::uint32_t row = 0;
        Entity bad;
        each_head_while<Entity>(section->columns[0], [&](Entity id) {
            Place* place =
                !can_be_saved(id) || (!main && !places.alive(id)) ? nullptr : &slots[id.index()];
            if (place == nullptr || place->section != 0) {
                bad = id;
                return false;
            }
            *place = {id.generation(), number, row++};
            return true;
        });
        if (row == section->rows()) continue;
        if (!can_be_saved(bad)) {
            return invalid(shape.label(), " holds ", bad, ", which cannot be a saved entity");
        }
        if (!main && !places.alive(bad)) {
            return invalid(shape.label(), " holds ", bad, ", which is not alive");
        }
        return invalid("slot ", bad.index(), " has two rows, one in ", shape.label());
    }
    if (const Section* free = state.find(SectionKind::free_slots)) {
        for (const Entity next : heads_of<Entity>(free->columns[0])) {
            if (next.generation() == 0 || places.entity_in(next.index())) {
                return invalid("slot ", next.index(), " cannot be listed as free");
            }
            places.main_[next.index()].generation = next.generation();
        }
    }
    return places;
}

const SlotMap<SlotIndex::Place>& SlotIndex::slots_of(std::string_view aspect) const {
    if (aspect.empty()) return main_;
    const auto slots = others_.find(aspect);
    return slots == others_.end() ? nowhere_ : slots->second;
}

} // namespace stele::detail
