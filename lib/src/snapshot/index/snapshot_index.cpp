#include "snapshot/index/snapshot_index.hpp"

namespace stele::detail {
namespace {

/// Rows without tails can be searched where they lie.
std::vector<Cell> flat_pairs(const Range& range, Entity source) {
    std::vector<Cell> found;
    for (const Leaf& leaf : range.leaves) {
        const Page& page = *leaf.page;
        const auto row = [&](std::size_t i) { return page.data.get() + i * page.stride; };
        if (load_as<Entity>(row(page.rows - 1)) < source) continue;
        std::size_t first = 0;
        for (std::size_t end = page.rows; first < end;) {
            const std::size_t middle = (first + end) / 2;
            load_as<Entity>(row(middle)) < source ? first = middle + 1 : end = middle;
        }
        for (; first < page.rows; ++first) {
            if (load_as<Entity>(row(first)) != source) return found;
            found.push_back({row(first), {}});
        }
    }
    return found;
}

} // namespace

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

std::vector<Cell> SnapshotIndex::pairs(const Declaration& relation, Entity source) const {
    const Section* section = state_.find(relation);
    const Range* range = column_of(section).range(source.index() / page_rows).get();
    if (range == nullptr) return {};
    const Type& row = section->shape->columns[0].row;
    if (is_flat(row)) return flat_pairs(*range, source);
    const auto found = std::ranges::equal_range(cells(*range, row), source, {},
                                                [](Cell at) { return load_as<Entity>(at.row); });
    return {found.begin(), found.end()};
}

std::vector<Entity> SnapshotIndex::sources(const Declaration& relation, Entity target) const {
    // Chaining the pairs of every target costs about as much as this many scans for one.
    constexpr unsigned most_scans = 3;
    const Section* section = state_.find(relation);
    if (section == nullptr || !slots.alive(target)) return {};
    const std::scoped_lock lock(mutex_);
    Sources& known = sources_[section];
    if (!known.all) {
        if (++known.scans <= most_scans) return scan_for_sources(section->columns[0], target);
        known.all.emplace(section->columns[0], dense_slots(state_));
    }
    return known.all->sources(target);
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
