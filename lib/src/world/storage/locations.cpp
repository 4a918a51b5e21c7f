#include <stele/detail/storage.hpp>

namespace stele::detail {

STELE_DETAIL_NOINLINE Locations::Wide Locations::wide(std::size_t slot) const noexcept {
    return wide_.get(static_cast<std::uint32_t>(slot));
}

STELE_DETAIL_NOINLINE void Locations::set_wide(std::size_t slot, std::uint32_t generation,
                                               Location to) {
    wide_[static_cast<std::uint32_t>(slot)] = {generation, to.table};
    packed_[slot] = {to.row, 0, -1};
}

STELE_DETAIL_NOINLINE Location AspectData::find_rare(Entity entity) const noexcept {
    const Locations& list = entity.is_local() ? locals : locations;
    const std::size_t slot = slot_of(entity);
    return slot < list.size() && list.generation(slot) == entity.generation() ? list[slot]
                                                                              : Location{};
}

} // namespace stele::detail
