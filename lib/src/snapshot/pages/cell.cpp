#include "snapshot/pages/cell.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Calls `visit(type, row, tail)`, which must consume the tail, on each direct part of a value.
template <class Visit>
void each_part(const Type& type, const std::byte* row, Tail& tail, const Visit& visit) {
    if (type.kind() == TypeKind::structure) {
        for (const Field& field : type.fields()) {
            visit(field.type, row, tail);
            row += row_size(field.type);
        }
    } else if ((type.kind() == TypeKind::optional && !is_boxed(type)) ||
               type.kind() == TypeKind::variant) {
        if (const Type* held = held_type(type, row)) visit(*held, row + 1, tail);
    } else {
        const Type& element = type.element();
        each_run(type, row, tail, [&](const std::byte* rows, std::size_t count, Tail& rest) {
            for (std::size_t i = 0; i < count; ++i) {
                visit(element, rows + i * row_size(element), rest);
            }
        });
    }
}

void collect(std::vector<Cell>& cells, const Type& type, const std::byte* rows, std::size_t count,
             Tail& tail) {
    const std::size_t stride = row_size(type);
    const bool flat = is_flat(type);
    for (std::size_t i = 0; i < count; ++i) {
        cells.push_back({rows + i * stride, tail});
        if (!flat) skip(type, rows + i * stride, tail);
    }
}

/// Consumes the tail if it does.
bool fits_levels(const Type& type, const std::byte* row, Tail& tail, std::size_t levels) {
    if (!type.is_recursive()) {
        skip(type, row, tail);
        return true;
    }
    bool fit = levels != 0;
    if (!fit) return false;
    each_part(type, row, tail, [&](const Type& part, const std::byte* at, Tail& rest) {
        fit = fit && fits_levels(part, at, rest, levels - 1);
    });
    return fit;
}

template <class Bits> Bits total_order(const std::byte* row) {
    const auto bits = load_as<Bits>(row);
    const Bits sign = Bits{1} << (sizeof(Bits) * 8 - 1);
    return (bits & sign) != 0 ? ~bits : bits | sign;
}

} // namespace

const Type* held_type(const Type& type, const std::byte* row) {
    const auto tag = load_as<std::uint8_t>(row);
    if (type.kind() == TypeKind::variant) return &type.fields()[tag].type;
    return tag == 0 ? nullptr : &type.element();
}

Cell held_cell(const Type& type, Cell cell) {
    if (!is_boxed(type)) return {cell.row + 1, cell.tail};
    if (!is_large(type, cell.row)) {
        return {cell.tail.heap, {cell.tail.heap + row_size(type.element()), cell.tail.large}};
    }
    const Leaf& leaf = cell.tail.large->range(0)->leaves.front();
    return {leaf.page->data.get(), tail_of(leaf)};
}

bool any_part(const Type& type, Cell cell, FunctionRef<bool(const Type&, Cell)> test) {
    bool found = false;
    each_part(type, cell.row, cell.tail, [&](const Type& part, const std::byte* row, Tail& tail) {
        if (found) return;
        found = test(part, {row, tail});
        skip(part, row, tail);
    });
    return found;
}

std::optional<std::size_t> first_too_deep(const Type& row_type, const Range& range,
                                          std::size_t levels) {
    bool fit = true;
    std::size_t seen = 0;
    each_run(range, [&](const std::byte* rows, std::size_t count, Tail& tail) {
        for (std::size_t i = 0; fit && i < count; ++i, ++seen) {
            fit = fits_levels(row_type, rows + i * row_size(row_type), tail, levels);
        }
    });
    if (fit) return std::nullopt;
    return seen - 1;
}

void each_run(const Range& range, VisitRun visit) {
    for (const Leaf& leaf : range.leaves) {
        Tail tail = tail_of(leaf);
        visit(leaf.page->data.get(), leaf.page->rows, tail);
    }
}

void each_run(const Type& type, const std::byte* row, Tail& tail, VisitRun visit) {
    const std::size_t count = count_of(type, row);
    if (!is_counted(type)) return visit(row, count, tail);
    if (is_large(type, row)) {
        return (tail.large++)->each_range([&](std::uint32_t, const Range& range) {
            each_run(range, visit);
        });
    }
    const std::byte* rows = tail.heap;
    tail.heap += count * row_size(type.element());
    visit(rows, count, tail);
}

void skip(const Type& type, const std::byte* row, Tail& tail) {
    if (is_flat(type)) return;
    if (is_large(type, row)) {
        ++tail.large;
    } else if (is_counted(type) && is_flat(type.element())) {
        tail.heap += count_of(type, row) * row_size(type.element());
    } else {
        each_part(type, row, tail, skip);
    }
}

std::vector<Cell> cells_of(const Range* range, const Type& row_type) {
    std::vector<Cell> cells;
    if (range == nullptr) return cells;
    cells.reserve(range->rows);
    each_run(*range, [&](const std::byte* rows, std::size_t count, Tail& tail) {
        collect(cells, row_type, rows, count, tail);
    });
    return cells;
}

Cell flat_cell(const Range& range, std::size_t row) {
    const Leaf* leaf = range.leaves.data();
    for (; row >= leaf->page->rows; ++leaf) row -= leaf->page->rows;
    return {leaf->page->data.get() + row * leaf->page->stride, {}};
}

std::vector<Cell> elements_of(const Type& type, Cell cell) {
    std::vector<Cell> cells;
    cells.reserve(count_of(type, cell.row));
    each_run(type, cell.row, cell.tail, [&](const std::byte* rows, std::size_t count, Tail& tail) {
        collect(cells, type.element(), rows, count, tail);
    });
    return cells;
}

Cell next_field(const Type& type, Cell cell) {
    skip(type, cell.row, cell.tail);
    return {cell.row + row_size(type), cell.tail};
}

std::int64_t load_integer(TypeKind kind, const std::byte* row) {
    switch (kind) {
    case TypeKind::i8: return load_as<std::int8_t>(row); // NOLINT(bugprone-signed-char-misuse)
    case TypeKind::i16: return load_as<std::int16_t>(row);
    case TypeKind::i32: return load_as<std::int32_t>(row);
    case TypeKind::u16: return load_as<std::uint16_t>(row);
    case TypeKind::u32: return load_as<std::uint32_t>(row);
    case TypeKind::i64:
    case TypeKind::u64: return load_as<std::int64_t>(row);
    default: return load_as<std::uint8_t>(row);
    }
}

bool same_value(const Type& type, Cell a, Cell b) {
    if (!same_bytes(a.row, b.row, row_size(type))) return false;
    if (is_flat(type)) return true;
    const Tail a_end = next_field(type, a).tail;
    const Tail b_end = next_field(type, b).tail;
    return std::equal(a.tail.heap, a_end.heap, b.tail.heap, b_end.heap) &&
           std::equal(a.tail.large, a_end.large, b.tail.large, b_end.large,
                      [](const Column& x, const Column& y) { return x.hash() == y.hash(); });
}

std::strong_ordering compare(const Type& type, Cell a, Cell b) {
    const TypeKind kind = type.kind();
    if (kind == TypeKind::u64) {
        return load_as<std::uint64_t>(a.row) <=> load_as<std::uint64_t>(b.row);
    }
    if (kind == TypeKind::boolean || is_integer(kind)) {
        return load_integer(kind, a.row) <=> load_integer(kind, b.row);
    }
    switch (kind) {
    case TypeKind::f32:
        return total_order<std::uint32_t>(a.row) <=> total_order<std::uint32_t>(b.row);
    case TypeKind::f64:
        return total_order<std::uint64_t>(a.row) <=> total_order<std::uint64_t>(b.row);
    case TypeKind::entity: return load_as<Entity>(a.row) <=> load_as<Entity>(b.row);
    case TypeKind::enumeration: return compare(type.element(), a, b);
    case TypeKind::optional:
    case TypeKind::variant: {
        const Type* held = held_type(type, a.row);
        if (*a.row != *b.row || held == nullptr) return *a.row <=> *b.row;
        return compare(*held, held_cell(type, a), held_cell(type, b));
    }
    case TypeKind::structure:
        for (const Field& field : type.fields()) {
            if (const auto order = compare(field.type, a, b); std::is_neq(order)) return order;
            a = next_field(field.type, a);
            b = next_field(field.type, b);
        }
        return std::strong_ordering::equal;
    default: {
        const std::vector<Cell> x = elements_of(type, a);
        const std::vector<Cell> y = elements_of(type, b);
        for (std::size_t i = 0; i < x.size() && i < y.size(); ++i) {
            if (const auto order = compare(type.element(), x[i], y[i]); std::is_neq(order)) {
                return order;
            }
        }
        return x.size() <=> y.size();
    }
    }
}

void each_large(const Type& type, const std::byte* row, Tail& tail,
                FunctionRef<void(const Column&, const Type&)> visit) {
    if (is_large(type, row)) return visit(*tail.large++, type.element());
    if (is_flat(type) || (is_counted(type) && is_flat(type.element()))) {
        return skip(type, row, tail);
    }
    each_part(type, row, tail, [&](const Type& part, const std::byte* at, Tail& rest) {
        each_large(part, at, rest, visit);
    });
}

void each_entity(const Type& type, const std::byte* row, Tail& tail,
                 FunctionRef<void(Entity)> visit, SeenRanges* seen) {
    if (!holds_entities(type)) return skip(type, row, tail);
    if (type.kind() == TypeKind::entity) return visit(load_as<Entity>(row));
    if (seen == nullptr || !is_large(type, row)) {
        return each_part(type, row, tail, [&](const Type& part, const std::byte* at, Tail& rest) {
            each_entity(part, at, rest, visit, seen);
        });
    }
    const Type& element = type.element();
    (tail.large++)->each_range([&](std::uint32_t, const Range& range) {
        if (!seen->is_new(range, element)) return;
        for (Cell cell : cells_of(&range, element)) {
            each_entity(element, cell.row, cell.tail, visit, seen);
        }
    });
}

} // namespace stele::detail
