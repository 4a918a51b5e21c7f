#include "world/binding/elements.hpp"

namespace stele::detail {

void Elements::gather() {
    plan_.binding.each(object_, [&](void* element, void*) { linked_.push_back(element); });
}

std::vector<KeyedEntry> entries_of(const Plan& plan, void* object) {
    std::vector<KeyedEntry> entries;
    entries.reserve(plan.binding.count(object));
    plan.binding.each(object, [&](void* key, void* value) { entries.push_back({key, value}); });
    return entries;
}

OrderedEntries entries_in_saved_order(const Plan& plan, void* object, const Saver& saver) {
    std::vector<KeyedEntry> entries = entries_of(plan, object);
    if (plan.binding.sorted) return {std::move(entries)};
    const bool hashed = plan.binding.precedes == nullptr;
    std::vector<std::span<const KeyedEntry>> groups;
    for (std::size_t first = 0, end = 1; first < entries.size(); ++end) {
        if (end == entries.size() || hashed ||
            plan.binding.precedes(object, entries[first].key, entries[end].key)) {
            groups.emplace_back(&entries[first], end - first);
            first = end;
        }
    }
    const Plan& key = plan.parts[0];
    const Type& compared = hashed ? plan.type.element() : key.type;
    OrderedEntries sorted{.entries = {}, .has_values = hashed};
    SortedKeys& order = sorted.written.emplace(
        compared, groups.size(), [&](RowWriter& out, std::size_t i, std::size_t row) {
            const KeyedEntry& entry = groups[i].front();
            saver.write(out, row, key, entry.key);
            if (hashed && entry.value != nullptr) {
                saver.write(out, row + row_size(key.type), plan.parts[1], entry.value);
            }
        });
    if (saver.has_refused()) return {};
    order.sort_stably();
    sorted.entries.reserve(entries.size());
    for (std::size_t place = 0; place < groups.size(); ++place) {
        const std::span<const KeyedEntry> group = groups[order.index(place)];
        sorted.entries.insert(sorted.entries.end(), group.begin(), group.end());
        sorted.cells.push_back(order.cell(order.index(place)));
        sorted.cells.resize(sorted.entries.size());
    }
    return sorted;
}

} // namespace stele::detail
