#include "format/delta/follow_rows.hpp"

#include "format/delta/predicted_rows.hpp"
#include "snapshot/pages/hash.hpp"

#include <algorithm>

namespace stele::detail {

namespace {

/// What tells each row of a range from all others. Two that are alike by chance only cost bytes.
std::vector<std::uint64_t> row_keys(const Shape& shape, const Range* range) {
    std::vector<std::uint64_t> keys;
    keys.reserve(range == nullptr ? 0 : range->rows);
    if (shape.kind == SectionKind::table) {
        const std::uint64_t aspect = hash_bytes(bytes_of(shape.aspect()));
        each_head<std::uint64_t>(range,
                                 [&](std::uint64_t entity) { keys.push_back(entity ^ aspect); });
    } else if (shape.kind == SectionKind::pairs) {
        each_head<PairHead>(range, [&](const PairHead& pair) {
            keys.push_back((std::uint64_t{pair.source.index()} << 32 | pair.target.index()) ^
                           shape.hash);
        });
    } else if (shape.kind == SectionKind::free_slots) {
        each_head<std::uint32_t>(range,
                                 [&](std::uint32_t slot) { keys.push_back(slot ^ shape.hash); });
    }
    return keys;
}

} // namespace

void RowFollower::list_moved() {
    std::vector<Moved>& moved = moved_.emplace();
    std::size_t section = 0;
    each_section(base_, state_, [&](const Section* before, const Section* after) {
        // Unread events come last, and have no keys.
        if (before == nullptr || before->shape->kind == SectionKind::unread) return;
        Column::each_change(before->columns[0], column_of(after),
                            [&](std::uint32_t range, const Range* was, const Range* is) {
                                // Pairs stay in their range, and this one is not predicted.
                                if (is != nullptr && is->rows > most_predicted_rows) return;
                                const auto old_keys = row_keys(*before->shape, was);
                                const auto new_keys = row_keys(*before->shape, is);
                                for (std::size_t row = 0; row < old_keys.size(); ++row) {
                                    if (row < new_keys.size() && old_keys[row] == new_keys[row]) {
                                        continue;
                                    }
                                    moved.push_back({old_keys[row], {section, range, row}});
                                }
                            });
        ++section;
    });
    std::ranges::stable_sort(moved, {}, &Moved::key);
}

std::optional<RowPlace> RowFollower::find(std::uint64_t key) {
    if (!moved_) list_moved();
    const auto found = std::ranges::lower_bound(*moved_, key, {}, &Moved::key);
    if (found == moved_->end() || found->key != key) return std::nullopt;
    return found->place;
}

std::vector<RowRun> RowFollower::follow(std::size_t section, const Section& after,
                                        std::uint32_t range) {
    const Range* was = base_.sections[section]->columns[0].range(range).get();
    const Range& is = *after.columns[0].range(range);
    if (after.shape->kind == SectionKind::resource || (was != nullptr && was->hash == is.hash)) {
        return {{is.rows, RowPlace{section, range, 0}}};
    }
    const std::vector<std::uint64_t> old_keys = row_keys(*after.shape, was);
    const std::vector<std::uint64_t> new_keys = row_keys(*after.shape, &is);
    std::vector<RowRun> runs;
    for (std::size_t row = 0; row < new_keys.size(); ++row) {
        const bool stays = row < old_keys.size() && old_keys[row] == new_keys[row];
        std::optional<RowPlace> from = stays ? RowPlace{section, range, row} : find(new_keys[row]);
        if (from && !can_give_rows(*base_.sections[from->section]->shape, *after.shape)) {
            from.reset();
        }
        add_run(runs, {1, from});
    }
    return runs;
}

} // namespace stele::detail
