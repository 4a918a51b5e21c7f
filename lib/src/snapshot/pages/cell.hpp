// Reading values where they lie in pages. The pages must have passed the validator.
//
// A value is its row, of a size fixed by its type, and its tail: the bytes that it has in the heap
// and its large values. Nothing stores an offset. Tails follow one another in the order of a
// depth-first walk, so a reader finds them by consuming them, and a value can be copied anywhere as
// it is.
#pragma once

#include "schema/layout.hpp"
#include "snapshot/pages/column.hpp"

#include <set>

namespace stele::detail {

/// Set in a count when the elements are in a column of their own.
inline constexpr std::uint32_t large_flag = 0x8000'0000;

struct Tail {
    const std::byte* heap = nullptr;
    const Column* large = nullptr;
};

struct Cell {
    const std::byte* row = nullptr;
    Tail tail;
};

inline Tail tail_of(const Leaf& leaf) { return {leaf.page->heap().data(), leaf.large.data()}; }

inline bool is_large(const Type& type, const std::byte* row) {
    return is_counted(type) && (load_as<std::uint32_t>(row) & large_flag) != 0;
}

/// The length of a string, list, set, map or array.
inline std::size_t count_of(const Type& type, const std::byte* row) {
    return type.kind() == TypeKind::array ? type.size() : load_as<std::uint32_t>(row) & ~large_flag;
}

/// What an optional or variant holds. Null for an empty optional.
const Type* held_type(const Type& type, const std::byte* row);
/// Where that lies. There must be one.
Cell held_cell(const Type& type, Cell cell);

/// Takes adjacent rows, and must consume their tails.
using VisitRun = FunctionRef<void(const std::byte* rows, std::size_t count, Tail& tail)>;

void each_run(const Range& range, VisitRun visit);
/// The elements of a string, list, set, map or array.
void each_run(const Type& type, const std::byte* row, Tail& tail, VisitRun visit);

/// Whether `test` holds for a field or element of a value, or for what it holds.
bool any_part(const Type& type, Cell cell, FunctionRef<bool(const Type&, Cell)> test);

/// The first row with more than `levels` levels of recursive types. It looks no deeper than that.
std::optional<std::size_t> first_too_deep(const Type& row_type, const Range& range,
                                          std::size_t levels);

/// Consumes a value's tail.
void skip(const Type& type, const std::byte* row, Tail& tail);

/// A range's rows; none for null.
std::vector<Cell> cells_of(const Range* range, const Type& row_type);
/// One row of a range whose type is flat, which takes no walk of the others.
Cell flat_cell(const Range& range, std::size_t row);
/// The elements of a string, list, set, map or array.
std::vector<Cell> elements_of(const Type& type, Cell cell);
/// The field after the one of type `type` at `cell`.
Cell next_field(const Type& type, Cell cell);

/// An integer or enum, sign-extended.
std::int64_t load_integer(TypeKind kind, const std::byte* row);

bool same_value(const Type& type, Cell a, Cell b);

/// The order of keys: numbers by value (floats by IEEE's total order), entities by index and then
/// generation, and everything else by its parts in turn, the shorter first.
std::strong_ordering compare(const Type& type, Cell a, Cell b);

/// The ranges of large values that a walk has been through. Arrays that a file left out share a
/// few, any number of times.
class SeenRanges {
  public:
    bool is_new(const Range& range, const Type& element) {
        return seen_.emplace(&range, &element).second;
    }

  private:
    std::set<std::pair<const Range*, const Type*>> seen_;
};

/// The large values in a value, but not those inside them, with the types of their elements.
/// Consumes the tail.
void each_large(const Type& type, const std::byte* row, Tail& tail,
                FunctionRef<void(const Column&, const Type& element)> visit);

/// Every handle in a value, null ones too, but not those in ranges that were `seen` before.
/// Consumes the tail.
void each_entity(const Type& type, const std::byte* row, Tail& tail,
                 FunctionRef<void(Entity)> visit, SeenRanges* seen = nullptr);

} // namespace stele::detail
