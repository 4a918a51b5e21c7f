#include "snapshot/pages/values.hpp"

#include <utility>

namespace stele::detail {
namespace {

struct ColumnList final : PackedList {
    Type type;
    Column column;

    ColumnList(Type of, Column rows) : type(std::move(of)), column(std::move(rows)) {}

    [[nodiscard]] std::size_t size() const override { return column.rows(); }
    [[nodiscard]] const Type* element() const override { return &type; }
    [[nodiscard]] std::size_t next_change(const PackedList& other,
                                          std::size_t range) const override {
        return Column::next_change(column, static_cast<const ColumnList&>(other).column, range);
    }

    [[nodiscard]] Reader reader() const override {
        // Only a walk of their range finds the rows that have tails, so the last walk is kept.
        return [this, walked = SIZE_MAX, cells = std::vector<Cell>()](std::size_t index) mutable {
            const Range& range = *column.range(index / page_rows);
            const std::size_t row = index % page_rows;
            if (is_flat(type)) return read_value(type, flat_cell(range, row));
            if (walked != index / page_rows) cells = cells_of(&range, type);
            walked = index / page_rows;
            return read_value(type, cells[row]);
        };
    }
};

} // namespace

Value column_list(Type element, Column column) {
    return Packing::value_of(std::make_shared<ColumnList>(std::move(element), std::move(column)));
}

const Column* column_of(const ListView& list, const Type& element) {
    if (list.element() == nullptr || *list.element() != element) return nullptr;
    return &static_cast<const ColumnList*>(list.packed())->column;
}

void ListBuilder::push(Value item) {
    pending_.push_back(std::move(item));
    if (fits_ && pending_.size() == page_rows) pack_pending();
}

void ListBuilder::append(const ListView& items) {
    const Column* column = items.size() < page_rows ? nullptr : column_of(items, element_);
    for (std::size_t i = 0; i < items.size();) {
        const std::size_t at = items.offset() + i;
        if (column != nullptr && pending_.empty() && at % page_rows == 0 &&
            i + page_rows <= items.size()) {
            ranges_.push_back(
                {static_cast<std::uint32_t>(ranges_.size()), column->range(at / page_rows)});
            i += page_rows;
        } else {
            push(items[i++]);
        }
    }
}

void ListBuilder::pack_pending() {
    if (RangeRef range = pack_range(element_, pending_, room_)) {
        ranges_.push_back({static_cast<std::uint32_t>(ranges_.size()), std::move(range)});
        return pending_.clear();
    }
    fits_ = false;
    Value earlier = column_list(element_, Column().with(std::exchange(ranges_, {})));
    pending_.insert(pending_.begin(), earlier.items().begin(), earlier.items().end());
}

Value ListBuilder::finish() {
    if (fits_ && !pending_.empty() && size() * row_size(element_) >= packed_list_bytes) {
        pack_pending();
    }
    return ranges_.empty() ? Value::list(std::move(pending_))
                           : column_list(element_, Column().with(ranges_));
}

Value with_items(const Type& element, const Value& list, std::map<std::size_t, Value> items) {
    if (items.empty()) return list;
    const ListView old(list);
    ListBuilder out(element);
    for (auto& [index, item] : items) {
        out.append(old.part(out.size(), index));
        out.push(std::move(item));
    }
    out.append(old.part(out.size()));
    return out.finish();
}

} // namespace stele::detail
