#include "snapshot/index/slot_index.hpp"

namespace stele::detail {

std::size_t dense_slots(const State& state) {
    const Section* free = state.find(SectionKind::free_slots);
    return 1 + state.size + (free == nullptr ? 0 : free->rows());
}

SlotIndex::SlotIndex(const State& state) : main_(dense_slots(state)) {
    std::uint32_t number = 0;
    for (const SectionRef& section : state.sections) {
        ++number;
        const Shape& shape = *section->shape;
        if (shape.kind > SectionKind::table) break;
        SlotMap<Place>& slots =
            shape.aspect().empty() ? main_ : others_[std::string(shape.aspect())];
        const bool is_table = shape.kind == SectionKind::table;
        std::uint32_t row = 0;
        each_head<Entity>(section->columns[0], [&](Entity id) {
            slots[id.index()] =
                is_table ? Place{id.generation(), number, row++} : Place{id.generation()};
        });
    }
}

const SlotMap<SlotIndex::Place>& SlotIndex::slots_of(std::string_view aspect) const {
    if (aspect.empty()) return main_;
    const auto slots = others_.find(aspect);
    return slots == others_.end() ? nowhere_ : slots->second;
}

} // namespace stele::detail
