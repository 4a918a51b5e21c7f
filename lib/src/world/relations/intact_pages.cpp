#include "world/relations/intact_pages.hpp"

#include "snapshot/pages/pair_pages.hpp"

#include <algorithm>

namespace stele::detail {

IntactPages::IntactPages(const TargetLists& lists, const PairMarks& marks, std::size_t range) {
    const PairMarks::Marked* marked = marks.marked_pairs(range);
    if (marked == nullptr) return;
    leaves_ = marks.base().range(range)->leaves;
    starts_.resize(page_rows + 1);
    for (std::size_t i = 0; i < page_rows; ++i) {
        starts_[i + 1] =
            starts_[i] + lists.list(static_cast<std::uint32_t>(range * page_rows + i)).size;
    }
    const auto row_of = [&](std::uint32_t source, Entity target) {
        const FoundPair pair = lists.find(source, target);
        return pair.link == nullptr ? SIZE_MAX : start_of(source) + pair.position;
    };
    const auto is_at = [&](const PairHead& pair, std::size_t row) {
        const std::uint32_t source = pair.source.index();
        return row >= start_of(source) && row < end_of(source) &&
               lists.list(source).targets[row - start_of(source)] == pair.target;
    };
    std::vector<std::size_t> marked_rows{SIZE_MAX};
    for (const auto& [pair, how] : *marked) marked_rows.push_back(row_of(pair.first, pair.second));
    std::ranges::sort(marked_rows);

    std::size_t end = 0;
    for (std::size_t leaf = 0; leaf < leaves_.size(); ++leaf) {
        const PairHead first = first_pair(leaves_[leaf]);
        const std::size_t row =
            is_at(first, end) ? end : row_of(first.source.index(), first.target);
        if (row == SIZE_MAX) continue;
        end = row + leaves_[leaf].page->rows;
        if (is_at(last_pair(leaves_[leaf]), end - 1) &&
            *std::ranges::lower_bound(marked_rows, row) >= end) {
            pages_.push_back({leaf, row});
        }
    }
}

void IntactPages::add_pairs(const Page& page, std::uint32_t to,
                            std::vector<KeptPairs>& kept) const {
    const Leaf& leaf = leaves_[page.leaf];
    const std::size_t end = page.row + leaf.page->rows;
    std::uint32_t source = first_pair(leaf).source.index();
    for (std::size_t row = page.row; row < end; ++source, to = 0) {
        const auto from = static_cast<std::uint32_t>(row - start_of(source));
        const auto count = static_cast<std::uint32_t>(std::min(end, end_of(source)) - row);
        row += count;
        KeptPairs* last = kept.empty() || kept.back().source != source ? nullptr : &kept.back();
        if (last != nullptr && last->from + last->count == from && last->to + last->count == to) {
            last->count += count;
        } else if (count != 0) {
            kept.push_back({source, from, to, count});
        }
    }
}

std::vector<KeptPairs> IntactPages::pairs() const {
    std::vector<KeptPairs> kept;
    for (const Page& page : pages_) {
        const std::uint32_t source = first_pair(leaves_[page.leaf]).source.index();
        add_pairs(page, static_cast<std::uint32_t>(page.row - start_of(source)), kept);
    }
    return kept;
}

RangeRef IntactPages::keep_for(const RangeRef& wanted, std::vector<KeptPairs>& kept) const {
    if (pages_.empty() || wanted == nullptr) return wanted;
    const std::span<const Leaf> leaves = wanted->leaves;
    const std::vector<std::size_t> matches = match_leaves(leaves_, leaves);
    const auto can_keep = [&](const Page& page, std::size_t i) {
        const std::uint32_t first = first_pair(leaves[i]).source.index();
        const std::uint32_t last = last_pair(leaves[i]).source.index();
        const auto is_long = [&](std::uint32_t source) {
            return end_of(source) - start_of(source) > TargetLists::short_list;
        };
        return (is_long(first) || (page.row == start_of(first) && !continues_list(leaves, i))) &&
               (is_long(last) || (page.row + leaves[i].page->rows == end_of(last) &&
                                  !continues_list(leaves, i + 1)));
    };
    std::vector<Leaf> others;
    std::uint32_t position = 0;
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        position = continues_list(leaves, i) ? position + leaves[i - 1].page->rows : 0;
        const auto page = std::ranges::lower_bound(pages_, matches[i], {}, &Page::leaf);
        if (page != pages_.end() && page->leaf == matches[i] && can_keep(*page, i)) {
            add_pairs(*page, position, kept);
        } else {
            others.push_back(leaves[i]);
        }
    }
    return make_range(std::move(others));
}

} // namespace stele::detail
