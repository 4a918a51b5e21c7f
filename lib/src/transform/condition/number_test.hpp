// Comparing a stored number with one that was written, exactly and without converting each row.
//
// The written number is replaced by a pivot of the field's own type, such that no value of that
// type lies between the two. So `hp<9.5` has the pivot 9, and the values below or at it pass.
#pragma once

#include "snapshot/pages/column.hpp"
#include "transform/condition/syntax.hpp"

namespace stele::detail::conditions {

/// Whether a value passes that stands so to the written one. What is unordered passes only `!=`.
bool passes(Operator op, std::partial_ordering order);

/// `text` as a plain decimal, `inf`, `-inf` or `nan`; nothing if it is no number.
std::optional<std::string> number_in(std::string_view text);

class NumberTest {
  public:
    /// `kind` is that of an integer or a float, and `number` comes from `number_in`.
    NumberTest(TypeKind kind, Operator op, const std::string& number);

    bool operator()(const std::byte* value) const;
    /// Appends `first` plus the number of each row that passes. The values lie at `offset`.
    void select(const Page& page, std::size_t offset, std::size_t first,
                std::vector<std::size_t>& rows) const;

  private:
    template <class T> [[nodiscard]] bool test(T value, T pivot) const;

    std::variant<std::int8_t, std::int16_t, std::int32_t, std::int64_t, std::uint8_t, std::uint16_t,
                 std::uint32_t, std::uint64_t, float, double>
        pivot_;
    /// For NaN, and for values below, at and above the pivot.
    std::array<bool, 4> passes_{};
};

} // namespace stele::detail::conditions
