// Which element is which in a list of lists, such as the storeys of a level.
//
// Equality alone cannot tell. A storey that was painted equals nothing, and a blank one equals
// every other blank one. So only an element that is unique and not blank is found by its value. The
// rest are paired so that the fewest cells were painted, and keep their index where that is a tie.
#pragma once

#include "transform/diff/align.hpp"

#include <optional>

namespace stele::detail {

/// What a side made of a stretch of the base's list.
struct ListEdit : Hunk {
    /// Each element was edited where it is. Otherwise they were removed, and others inserted.
    bool in_place = false;
};

/// Stands for an element where elements are counted, so that their texts need not be kept.
std::uint64_t fingerprint(const Value& item);

class ListAligner {
  public:
    /// `base` must outlive it.
    ListAligner(const Type& element, const ListView& base);

    /// Whether the elements are lists, or structs that hold one.
    [[nodiscard]] bool is_nested() const { return nested_; }
    /// Whether an element of a nested list has only the cell that most of the base has.
    [[nodiscard]] bool is_blank(const Value& item) const { return nested_ && painted(item) == 0; }
    /// Ascending. Two of them touch only if one is in place.
    [[nodiscard]] std::vector<ListEdit> edits_to(const ListView& side) const;
    /// Whether an element that `edits` change in place is much more like another of those that they
    /// touch.
    [[nodiscard]] bool has_hidden_move(const ListView& side,
                                       const std::vector<ListEdit>& edits) const;

  private:
    [[nodiscard]] std::size_t painted(const Value& item) const;
    [[nodiscard]] std::vector<std::size_t> partners(const ListView& before,
                                                    const ListView& after) const;
    void pair_up(const ListView& side, Hunk gap, std::vector<ListEdit>& edits) const;

    const ListView& base_;
    bool nested_;
    std::optional<Value> background_;
};

} // namespace stele::detail
