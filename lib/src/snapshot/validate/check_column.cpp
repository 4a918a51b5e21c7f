#include "snapshot/validate/validate.hpp"

#include "snapshot/pages/pair_pages.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

using Problem = const char*;

/// Whether every pattern of bits is a value.
bool takes_any_bits(const Type& type) {
    switch (type.kind()) {
    case TypeKind::f32:
    case TypeKind::f64:
    case TypeKind::enumeration: return true;
    case TypeKind::array: return is_flat(type) && takes_any_bits(type.element());
    case TypeKind::structure:
        return !type.is_tag() && std::ranges::all_of(type.fields(), takes_any_bits, &Field::type);
    default: return is_integer(type.kind());
    }
}

Problem check_handle(const std::byte* row) {
    const auto index = load_as<std::uint32_t>(row);
    if (index >= Entity::first_local_index) return "a handle names a local entity";
    return index == 0 && load_as<std::uint64_t>(row) != 0 ? "a null handle has a generation"
                                                          : nullptr;
}

/// Passes most runs of handles without a branch. False decides nothing: one of them may be null.
bool all_have_usual_indices(const std::byte* first, std::size_t count, std::size_t stride) {
    constexpr std::uint32_t top_bit = 1U << 31;
    static_assert(Entity::first_local_index >= top_bit);
    std::uint32_t bits = 0;
    for (std::size_t i = 0; i < count; ++i) {
        const auto index = load_as<std::uint32_t>(first + i * stride);
        bits |= index | (index - 1);
    }
    return bits < top_bit;
}

bool all_zero(const std::byte* first, const std::byte* end) {
    return std::all_of(first, end, [](std::byte byte) { return byte == std::byte{0}; });
}

/// What the checks of one column's pages share.
struct ColumnWalk {
    SeenRanges seen;
    /// How many more levels of recursive types there may be.
    std::size_t levels = Type::max_value_depth;
};

Problem check_ranges(const Column& column, const Type& type, Keying keying, const Column& known,
                     ColumnWalk& walk);

/// The large values of a range that has passed, so that its successor's are checked only where they
/// differ.
class KnownValues {
  public:
    KnownValues(const Range* range, const Type& type) {
        // What passed at one depth may be too deep at another.
        if (type.is_recursive() || large_values(range).empty()) return;
        for (Cell cell : cells_of(range, type)) {
            each_large(type, cell.row, cell.tail, [&](const Column& value, const Type& element) {
                values_.emplace_back(value, &element);
            });
        }
    }

    /// The next one, if it has such elements; otherwise an empty column.
    Column next(const Type& element) {
        const std::size_t at = next_++;
        return at < values_.size() && values_[at].second == &element ? values_[at].first : Column();
    }
    void pass_over(std::size_t count) { next_ += count; }

  private:
    std::vector<std::pair<Column, const Type*>> values_;
    std::size_t next_ = 0;
};

/// Walks one page without trusting it.
class PageChecker {
  public:
    PageChecker(const Leaf& leaf, KnownValues& known, ColumnWalk& walk)
        : known_(known), walk_(walk), tail_(tail_of(leaf)),
          end_{tail_.heap + leaf.page->heap().size(), tail_.large + leaf.large.size()} {}

    Problem rows(const Type& type, const std::byte* first, std::size_t count) {
        return strided(type, first, count, row_size(type));
    }

    [[nodiscard]] bool at_end() const {
        return tail_.heap == end_.heap && tail_.large == end_.large;
    }

  private:
    /// Values `stride` bytes apart. Those that have no tails can be taken a field at a time.
    Problem strided(const Type& type, const std::byte* first, std::size_t count,
                    std::size_t stride) {
        if (takes_any_bits(type)) return nullptr;
        Problem problem = nullptr;
        if (type.kind() == TypeKind::structure && is_flat(type) && !type.is_tag()) {
            for (const Field& field : type.fields()) {
                if (problem == nullptr) problem = strided(field.type, first, count, stride);
                first += row_size(field.type);
            }
        } else if (type.kind() == TypeKind::entity) {
            if (all_have_usual_indices(first, count, stride)) return nullptr;
            for (std::size_t i = 0; i < count && problem == nullptr; ++i) {
                problem = check_handle(first + i * stride);
            }
        } else {
            for (std::size_t i = 0; i < count && problem == nullptr; ++i) {
                problem = value(type, first + i * stride);
            }
        }
        return problem;
    }

    Problem value(const Type& type, const std::byte* row) {
        if (!type.is_recursive()) return by_kind(type, row);
        if (walk_.levels == 0) return "a value nests deeper than any max_depth allows";
        --walk_.levels;
        const Problem problem = by_kind(type, row);
        ++walk_.levels;
        return problem;
    }

    Problem by_kind(const Type& type, const std::byte* row) {
        switch (type.kind()) {
        case TypeKind::boolean: return *row > std::byte{1} ? "a bool is neither 0 nor 1" : nullptr;
        case TypeKind::entity: return check_handle(row);
        case TypeKind::structure:
            if (type.is_tag() && *row != std::byte{0}) return "an empty struct is not zero";
            for (const Field& field : type.fields()) {
                if (const Problem problem = value(field.type, row)) return problem;
                row += row_size(field.type);
            }
            return nullptr;
        case TypeKind::optional: return is_boxed(type) ? counted(type, row) : choice(type, row, 2);
        case TypeKind::variant: return choice(type, row, type.fields().size());
        default:
            if (is_counted(type)) return counted(type, row);
            return type.kind() == TypeKind::array ? rows(type.element(), row, type.size())
                                                  : nullptr;
        }
    }

    Problem choice(const Type& type, const std::byte* row, std::size_t choices) {
        if (load_as<std::uint8_t>(row) >= choices) {
            return "an optional or variant has an unknown tag";
        }
        const Type* held = held_type(type, row);
        if (!all_zero(row + 1 + (held == nullptr ? 0 : row_size(*held)), row + row_size(type))) {
            return "an optional or variant has stray bytes";
        }
        return held == nullptr ? nullptr : value(*held, row + 1);
    }

    Problem counted(const Type& type, const std::byte* row) {
        const Cell cell{row, tail_};
        const Type& element = type.element();
        const std::size_t count = load_as<std::uint32_t>(row) & ~large_flag;
        if (count != count_of(type, row)) return "an array has the wrong size";
        if (count > 1 && is_boxed(type)) return "an optional holds several values";
        if (is_large(type, row)) {
            if (tail_.large == end_.large) return "a large value is missing";
            const Column& elements = *tail_.large++;
            if (elements.rows() != count || elements.bytes() <= large_value_bytes) {
                return "a large value has the wrong size";
            }
            if (const Problem problem =
                    check_ranges(elements, element, Keying::dense, known_.next(element), walk_)) {
                return problem;
            }
        } else {
            if (count > static_cast<std::size_t>(end_.heap - tail_.heap) / row_size(element)) {
                return "a list runs past its page";
            }
            tail_.heap += count * row_size(element);
            if (const Problem problem = rows(element, cell.tail.heap, count)) return problem;
            if (static_cast<std::size_t>(tail_.heap - cell.tail.heap) > large_value_bytes) {
                return "a large value lacks pages of its own";
            }
        }
        if (type.kind() != TypeKind::set && type.kind() != TypeKind::map) return nullptr;
        const std::vector<Cell> entries = elements_of(type, cell);
        const auto out_of_order = [&](Cell a, Cell b) {
            return std::is_gteq(compare(key_of(type), a, b));
        };
        return std::ranges::adjacent_find(entries, out_of_order) == entries.end()
                   ? nullptr
                   : "the keys of a map or set repeat or are out of order";
    }

    KnownValues& known_;
    ColumnWalk& walk_;
    Tail tail_;
    Tail end_;
};

/// Of a leaf that has `passed` before, only the ends are read.
Problem check_slots(std::uint32_t index, const Range& range, bool may_repeat,
                    FunctionRef<bool(std::size_t leaf)> passed) {
    std::uint32_t last = 0;
    bool ascending = true;
    for (std::size_t i = 0; i < range.leaves.size(); ++i) {
        const Leaf& leaf = range.leaves[i];
        const std::size_t rows = leaf.page->rows;
        const std::size_t step = passed(i) && rows > 1 ? rows - 1 : 1;
        for (std::size_t row = 0; row < rows; row += step) {
            const auto id = load_as<Entity>(row_in(leaf, row));
            ascending = ascending && id && id.index() / page_rows == index &&
                        (id.index() > last || (may_repeat && id.index() == last));
            last = id.index();
        }
    }
    return ascending ? nullptr : "rows are not in the order of their slots";
}

Problem check_boundaries(const Range& range, const Type& type, Keying keying, const Range* old) {
    constexpr Problem miscut = "pages end in the wrong places";
    if (range.bytes <= max_page_bytes) {
        return range.leaves.size() == 1 ? nullptr : "a small range is cut into pages";
    }
    if (keying == Keying::by_slot) return is_cut_rightly(range, type, old) ? nullptr : miscut;
    const std::vector<Cell> cells = cells_of(&range, type);
    std::vector<std::size_t> before{0};
    before.reserve(cells.size() + 1);
    std::vector<std::size_t> ends;
    for (const Leaf& leaf : range.leaves) {
        const std::size_t first = before.size() - 1;
        const std::size_t start = before.back();
        for (std::size_t i = 1; i < leaf.page->rows; ++i) {
            const auto heap =
                static_cast<std::size_t>(cells[first + i].tail.heap - cells[first].tail.heap);
            before.push_back(start + i * row_size(type) + heap);
        }
        before.push_back(start + leaf.page->size);
        ends.push_back(before.size() - 1);
    }
    const auto row = [&](std::size_t i) { return cells[i].row; };
    const auto bytes_before = [&](std::size_t i) { return before[i]; };
    return cut({keying, cells.size(), row, bytes_before}) == ends ? nullptr : miscut;
}

Problem check_range(std::uint32_t index, const Range& range, const Type& type, Keying keying,
                    const Range* old, ColumnWalk& walk) {
    KnownValues known(old, type);
    // A range of pairs can have any number of pages, so those that `old` has too are passed over.
    std::vector<std::size_t> matches;
    if (keying == Keying::by_slot && old != nullptr) {
        matches = match_leaves(old->leaves, range.leaves);
    }
    const auto passed = [&](std::size_t leaf) {
        return !matches.empty() && matches[leaf] != no_leaf;
    };
    for (std::size_t i = 0; i < range.leaves.size(); ++i) {
        const Leaf& leaf = range.leaves[i];
        if (passed(i)) {
            known.pass_over(leaf.large.size());
            continue;
        }
        const Page& page = *leaf.page;
        if (page.rows == 0 || page.stride != row_size(type)) {
            return "a page has rows of the wrong size";
        }
        PageChecker checker(leaf, known, walk);
        if (const Problem problem = checker.rows(type, page.data.get(), page.rows)) return problem;
        if (!checker.at_end()) return "a page holds more than its rows use";
    }
    if (keying == Keying::dense && range.rows > page_rows) return "a range has too many rows";
    if (keying == Keying::by_slot) {
        if (const Problem problem =
                check_slots(index, range, type.kind() != TypeKind::entity, passed)) {
            return problem;
        }
    }
    return check_boundaries(range, type, keying, old);
}

Problem check_ranges(const Column& column, const Type& type, Keying keying, const Column& known,
                     ColumnWalk& walk) {
    Problem problem = nullptr;
    Column::each_change(known, column,
                        [&](std::uint32_t index, const Range* old, const Range* range) {
                            if (problem == nullptr && range != nullptr &&
                                (keying == Keying::by_slot || type.is_recursive() ||
                                 walk.seen.is_new(*range, type))) {
                                problem = check_range(index, *range, type, keying, old, walk);
                            }
                        });
    if (problem != nullptr || keying != Keying::dense || column.empty()) return problem;
    const std::size_t last = column.range_end() - 1;
    return column.rows() == last * page_rows + column.range(last)->rows ? nullptr
                                                                        : "a column has gaps";
}

} // namespace

const char* check_column(const Column& column, const Type& type, Keying keying,
                         const Column& known) {
    ColumnWalk walk;
    return check_ranges(column, type, keying, known, walk);
}

} // namespace stele::detail
