// A row as the numbers that it is made of.
#pragma once

#include "schema/layout.hpp"
#include "snapshot/pages/column.hpp"

namespace stele::detail {

/// The numbers are part of the format. Signed integers, bools and enums count as unsigned.
enum class NumberKind : std::uint8_t { u8, u16, u32, u64, f32, f64 };

constexpr bool is_float(NumberKind kind) { return kind >= NumberKind::f32; }
constexpr std::size_t width_of(NumberKind kind) {
    return std::size_t{1} << (static_cast<unsigned>(kind) - (is_float(kind) ? 2 : 0));
}

/// Calls `work` with a zero of the unsigned type that is as wide as `kind`.
template <class Work> void with_width(NumberKind kind, const Work& work) {
    switch (width_of(kind)) {
    case 1: return work(std::uint8_t{});
    case 2: return work(std::uint16_t{});
    case 4: return work(std::uint32_t{});
    default: return work(std::uint64_t{});
    }
}

/// A number in each row of a section.
struct NumberField {
    std::size_t column = 0;
    std::size_t offset = 0;
    NumberKind kind = NumberKind::u8;

    friend bool operator==(const NumberField&, const NumberField&) = default;
};

/// Adds those of a value that starts where `at` says.
void list_numbers(const Type& type, NumberField at, std::vector<NumberField>& fields);

/// The bits of one field in some rows.
using Numbers = std::vector<std::uint64_t>;

/// Of every row, or of those that are `picked`.
void load_numbers(Numbers& out, const Page& rows, const NumberField& field,
                  std::span<const std::uint32_t> picked = {});
void store_numbers(const Numbers& numbers, Page& rows, const NumberField& field);

} // namespace stele::detail
