// Dynamic values to and from the page format. A long list stays in its column, so that values and
// snapshots share their pages.
#pragma once

#include "schema/list.hpp"
#include "schema/value_text.hpp"
#include "snapshot/pages/row_writer.hpp"

#include <map>

namespace stele::detail {

/// Long lists and arrays are packed. The value does not depend on the page that `cell` is in.
Value read_value(const Type& type, Cell cell);

/// Appends `value` to `out`, or says why it is no value of `type` and leaves `out` as it was.
/// Since a missing field is zero, a small value can take much room: that is taken off `room` before
/// it is used, and running out is a fault with the code `limit`.
std::optional<Fault> pack_value(const Type& type, const Value& value, Packed& out,
                                std::uint64_t* room = nullptr);

/// Tells that fault from one of a value that nests too deep, which has the same code.
bool ran_out_of_room(const Fault& fault);

/// One range of a list; null if an item is no value of `element`, or `room` runs out.
RangeRef pack_range(const Type& element, std::span<const Value> items, std::uint64_t& room);

/// A list is packed if its rows take this many bytes or more.
inline constexpr std::size_t packed_list_bytes = 256;

/// A packed list of a column's rows. None of its pages may be borrowed.
Value column_list(Type element, Column column);

/// The column of the whole list, if that is packed with elements of this type; otherwise null.
const Column* column_of(const ListView& list, const Type& element);

/// Makes a list that is packed if it is long. Packed elements read back as a snapshot would give
/// them: a missing field is zero, and no `ValueOrigins` are kept. If one does not fit the type the
/// list is plain, and `pack_value` will report that element.
class ListBuilder {
  public:
    /// `room` is that of `pack_value`. A list that needs more is plain.
    explicit ListBuilder(Type element, std::uint64_t room = UINT64_MAX)
        : element_(std::move(element)), room_(room) {}

    [[nodiscard]] std::size_t size() const { return ranges_.size() * page_rows + pending_.size(); }
    void push(Value item);
    /// Shares the ranges that keep their alignment, without reading them.
    void append(const ListView& items);
    Value finish();

  private:
    void pack_pending();

    Type element_;
    std::uint64_t room_;
    std::vector<Column::Update> ranges_;
    std::vector<Value> pending_;
    bool fits_ = true;
};

/// `list` with the elements at these indices replaced. Only their ranges are written again.
Value with_items(const Type& element, const Value& list, std::map<std::size_t, Value> items);

} // namespace stele::detail
