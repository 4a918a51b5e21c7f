// Tests of one value where it lies in a page. They point at their types, which must outlive them.
#pragma once

#include "snapshot/pages/cell.hpp"
#include "transform/condition/number_test.hpp"

namespace stele::detail::conditions {

using CellTest = std::function<bool(Cell)>;

struct ValueTest {
    CellTest passes{};
    /// The same test, if it is one of a number that lies at `offset` in every row.
    std::optional<NumberTest> number{};
    std::size_t offset = 0;
};

/// The comparison that `syntax` makes in a value of `type`, or why it makes no sense there.
Result<ValueTest> comparison_test(const Declaration& type, const Syntax& syntax);

/// Whether a string or an enum's name in a value contains `text`, which is `caseless`. It is empty
/// if no value of the type can pass.
CellTest text_test(const Type& type, const std::string& text);

/// The same for a handle in a value.
CellTest handle_test(const Type& type, IdPattern id);

/// All the bytes of a string.
std::string string_at(const Type& type, Cell cell);

} // namespace stele::detail::conditions
