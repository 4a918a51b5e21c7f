#include "snapshot/pages/pair_pages.hpp"

#include "schema/list.hpp"

#include <unordered_map>

namespace stele::detail {
namespace {

bool same_leaf(const Leaf& a, const Leaf& b) {
    const auto outline = [](const Page& page) {
        return std::tuple(page.hash, page.rows, page.stride, page.size);
    };
    return (a.page == b.page || outline(*a.page) == outline(*b.page)) &&
           std::ranges::equal(a.large, b.large, {}, &Column::hash, &Column::hash);
}

/// Of the row after so many.
Tail tail_after(const Leaf& leaf, std::size_t rows, const Type& row_type) {
    Tail tail = tail_of(leaf);
    if (is_flat(row_type)) return tail;
    for (std::size_t i = 0; i < rows; ++i) skip(row_type, row_in(leaf, i), tail);
    return tail;
}

/// Where the pages ought to end.
std::vector<std::size_t> right_ends(const PairRows& rows, const Type& row_type,
                                    std::span<const Leaf> known) {
    const std::span<const Leaf> leaves = rows.leaves();
    const std::vector<std::size_t> matches = match_leaves(known, leaves);
    std::vector<RowsToCut::Stretch> uncut;
    std::vector<std::size_t> bytes{0};
    for (std::size_t i = 0; i < leaves.size(); ++i) {
        bytes.push_back(bytes.back() + leaves[i].page->size);
        if (matches[i] != no_leaf &&
            (continues_list(known, matches[i]) || continues_list(known, matches[i] + 1))) {
            uncut.push_back({rows.start_of(i), rows.start_of(i + 1)});
        }
    }
    std::unordered_map<std::size_t, std::vector<Cell>> walked;
    const auto row = [&](std::size_t i) { return rows.row(i); };
    const auto bytes_before = [&](std::size_t i) {
        if (i == rows.size()) return bytes.back();
        const std::size_t at = rows.leaf_of(i);
        const std::size_t own = i - rows.start_of(at);
        const std::size_t fixed = bytes[at] + own * leaves[at].page->stride;
        if (own == 0 || leaves[at].page->heap().empty()) return fixed;
        std::vector<Cell>& cells = walked[at];
        if (cells.empty()) cells = cells_of(leaves[at], row_type);
        return fixed + static_cast<std::size_t>(cells[own].tail.heap - cells[0].tail.heap);
    };
    return cut({Keying::by_slot, rows.size(), row, bytes_before, uncut});
}

Leaf leaf_with(const PairRows& rows, PairRows::Stretch wanted, const Type& row_type) {
    const std::size_t at = rows.leaf_of(wanted.first);
    if (wanted.first == rows.start_of(at) && wanted.end == rows.start_of(at + 1)) {
        return rows.leaves()[at];
    }
    Bytes bytes;
    Bytes heap;
    std::vector<Column> large;
    rows.each_part(wanted, [&](std::size_t index, std::size_t first, std::size_t end) {
        const Leaf& leaf = rows.leaves()[index];
        append(bytes, {row_in(leaf, first), row_in(leaf, end)});
        const Tail low = tail_after(leaf, first, row_type);
        const Tail high = tail_after(leaf, end, row_type);
        append(heap, {low.heap, high.heap});
        large.insert(large.end(), low.large, high.large);
    });
    append(bytes, heap);
    const auto fill = [&](std::byte* to) { copy_bytes(to, bytes.data(), bytes.size()); };
    return {make_page(wanted.end - wanted.first, row_size(row_type), bytes.size(), fill),
            std::move(large)};
}

struct TargetList final : PackedList {
    RangeRef range;
    PairRows::Stretch own;

    TargetList(RangeRef pairs, PairRows::Stretch rows) : range(std::move(pairs)), own(rows) {}

    [[nodiscard]] std::size_t size() const override { return own.end - own.first; }
    [[nodiscard]] Reader reader() const override {
        return [first = own.first, rows = PairRows(range->leaves)](std::size_t index) {
            return Value(rows.head(first + index).target);
        };
    }
    [[nodiscard]] std::optional<std::vector<Entity>> entities() const override {
        return PairRows(range->leaves).targets(own);
    }
};

} // namespace

PairRows::PairRows(std::span<const Leaf> leaves) : leaves_(leaves) {
    starts_.reserve(leaves.size() + 1);
    for (const Leaf& leaf : leaves) starts_.push_back(starts_.back() + leaf.page->rows);
}

std::size_t PairRows::leaf_of(std::size_t row) const {
    if (row < starts_[recent_] || row >= starts_[recent_ + 1]) {
        recent_ =
            static_cast<std::size_t>(std::ranges::upper_bound(starts_, row) - starts_.begin()) - 1;
    }
    return recent_;
}

PairRows::Stretch PairRows::of(Entity source) const {
    const auto bound = [&](bool upper) {
        std::size_t low = 0;
        for (std::size_t high = size(); low < high;) {
            const std::size_t middle = low + (high - low) / 2;
            const Entity found = head(middle).source;
            found < source || (upper && found == source) ? low = middle + 1 : high = middle;
        }
        return low;
    };
    return {bound(false), bound(true)};
}

std::vector<Entity> PairRows::targets(Stretch rows) const {
    std::vector<Entity> found(rows.end - rows.first);
    Entity* next = found.data();
    each_part(rows, [&](std::size_t leaf, std::size_t first, std::size_t end) {
        for (std::size_t i = first; i < end; ++i) *next++ = pair_in(leaves_[leaf], i).target;
    });
    return found;
}

Value targets_value(const RangeRef& range, Entity source) {
    const PairRows rows(leaves_of(range.get()));
    const PairRows::Stretch own = rows.of(source);
    return own.first == own.end || rows.leaf_of(own.first) == rows.leaf_of(own.end - 1)
               ? list_of(rows.targets(own))
               : Packing::value_of(std::make_shared<TargetList>(range, own));
}

std::vector<Cell> cells_of(const Leaf& leaf, const Type& row_type) {
    std::vector<Cell> cells(leaf.page->rows);
    const bool flat = is_flat(row_type);
    Tail tail = tail_of(leaf);
    for (std::size_t i = 0; i < cells.size(); ++i) {
        cells[i] = {row_in(leaf, i), tail};
        if (!flat) skip(row_type, cells[i].row, tail);
    }
    return cells;
}

std::vector<std::size_t> match_leaves(std::span<const Leaf> before, std::span<const Leaf> after) {
    std::vector<std::size_t> matches(after.size(), no_leaf);
    while (!before.empty() && !after.empty() && same_leaf(before.back(), after.back())) {
        before = before.first(before.size() - 1);
        after = after.first(after.size() - 1);
        matches[after.size()] = before.size();
    }
    std::size_t next = 0;
    for (; next < std::min(before.size(), after.size()) && same_leaf(before[next], after[next]);
         ++next) {
        matches[next] = next;
    }
    std::unordered_map<std::uint64_t, std::size_t> by_hash;
    for (std::size_t i = next; i < before.size(); ++i) by_hash.emplace(before[i].page->hash, i);
    for (std::size_t i = next; i < after.size(); ++i) {
        const auto found = by_hash.find(after[i].page->hash);
        if (found != by_hash.end() && found->second >= next &&
            same_leaf(before[found->second], after[i])) {
            matches[i] = found->second;
            next = found->second + 1;
        }
    }
    return matches;
}

std::array<std::vector<const Leaf*>, 2> unshared_leaves(const Range* before, const Range* after) {
    const std::span<const Leaf> old = leaves_of(before);
    const std::vector<std::size_t> matches = match_leaves(old, leaves_of(after));
    std::array<std::vector<const Leaf*>, 2> own;
    std::size_t next = 0;
    for (std::size_t i = 0; i < matches.size(); ++i) {
        if (matches[i] == no_leaf) {
            own[1].push_back(&after->leaves[i]);
            continue;
        }
        for (; next < matches[i]; ++next) own[0].push_back(&old[next]);
        ++next;
    }
    for (; next < old.size(); ++next) own[0].push_back(&old[next]);
    return own;
}

bool is_cut_rightly(const Range& range, const Type& row_type, const Range* known) {
    const PairRows rows(range.leaves);
    const std::vector<std::size_t> ends = right_ends(rows, row_type, leaves_of(known));
    for (std::size_t i = 0; i < std::min(ends.size(), range.leaves.size()); ++i) {
        if (ends[i] != rows.start_of(i + 1)) return false;
    }
    return ends.size() == range.leaves.size();
}

RangeRef recut(std::span<const Leaf> leaves, const Type& row_type, const RangeRef& previous) {
    const std::span<const Leaf> old = leaves_of(previous.get());
    const PairRows rows(leaves);
    std::vector<Leaf> made;
    std::size_t first = 0;
    for (const std::size_t end : right_ends(rows, row_type, old)) {
        made.push_back(leaf_with(rows, {std::exchange(first, end), end}, row_type));
    }
    const std::vector<std::size_t> matches = match_leaves(old, made);
    std::size_t shared = 0;
    for (std::size_t i = 0; i < made.size(); ++i) {
        if (matches[i] == no_leaf) continue;
        made[i] = old[matches[i]];
        ++shared;
    }
    return shared == old.size() && shared == made.size() ? previous : make_range(std::move(made));
}

} // namespace stele::detail
