#include "snapshot/index/snapshot_index.hpp"

namespace stele::detail {

const std::vector<Cell>& SnapshotIndex::cells(const Range& range, const Type& type) const {
    const std::scoped_lock lock(mutex_);
    auto found = cells_.find(&range);
    if (found == cells_.end()) found = cells_.emplace(&range, cells_of(&range, type)).first;
    return found->second;
}

Cell SnapshotIndex::cell(const Column& column, const Type& type, std::size_t row) const {
    const Range& range = *column.range(row / page_rows);
    row %= page_rows;
    return is_flat(type) ? flat_cell(range, row) : cells(range, type)[row];
}

std::optional<Cell> SnapshotIndex::find(Entity entity, const Declaration& component) const {
    const SlotIndex::Place place = slots.find(entity, component.options.aspect);
    if (place.section == 0) return std::nullopt;
    const Section& table = *state_.sections[place.section - 1];
    if (component.type.is_tag()) {
        return table.shape->has(component) ? std::optional(Cell{}) : std::nullopt;
    }
    const std::size_t column = table.shape->column_of(component);
    if (column == 0) return std::nullopt;
    return cell(table.columns[column], component.type, place.row);
}

std::span<const Cell> SnapshotIndex::pairs(const Declaration& relation, Entity source) const {
    const Section* section = state_.find(relation);
    const Range* range = column_of(section).range(source.index() / page_rows).get();
    if (range == nullptr) return {};
    return std::ranges::equal_range(cells(*range, section->shape->columns[0].row), source, {},
                                    [](Cell at) { return load_as<Entity>(at.row); });
}

std::vector<Entity> SnapshotIndex::sources(const Declaration& relation, Entity target) const {
    // Linking up every list costs about as much as this many scans for one.
    constexpr unsigned most_scans = 16;
    const Section* section = state_.find(relation);
    if (section == nullptr || !slots.alive(target)) return {};
    const std::scoped_lock lock(mutex_);
    Sources& known = sources_[section];
    if (known.all) return known.all->sources(target);
    const bool all = ++known.scans > most_scans;
    std::vector<PairHead> heads;
    each_head<PairHead>(section->columns[0], [&](const PairHead& pair) {
        if (all || pair.target == target) heads.push_back(pair);
    });
    SourceLists lists = SourceLists::of(std::move(heads), relation.name).value();
    return (all ? known.all.emplace(std::move(lists)) : lists).sources(target);
}

const SnapshotIndex& index_of(const Snapshot& snapshot) {
    const State& state = state_of(snapshot);
    std::call_once(state.indexed, [&] { state.index = std::make_shared<SnapshotIndex>(state); });
    return *state.index;
}

const Generations& past_dead_handles(const Snapshot& snapshot) {
    const SnapshotIndex& index = index_of(snapshot);
    std::call_once(index.handles_read_, [&] {
        each_handle(snapshot, [&](Entity handle) {
            if (!index.slots.alive(handle)) raise_past(index.past_dead_handles_, handle);
        });
    });
    return index.past_dead_handles_;
}

std::vector<Entity> implied_free_slots(const Snapshot& snapshot) {
    std::vector<Entity> free;
    for (const auto& [slot, generation] : past_dead_handles(snapshot)) {
        if (!index_of(snapshot).slots.entity_in(slot)) free.emplace_back(slot, generation);
    }
    return free;
}

} // namespace stele::detail
