#include "schema/list.hpp"

#include "schema/layout.hpp"

#include <stele/detail/page_marks.hpp>

#include <algorithm>

namespace stele::detail {

ListData::ListData(std::vector<Value> plain) : items(std::move(plain)) {}
ListData::ListData(ListData&&) noexcept = default;
ListData::~ListData() = default;

ListData::ListData(const ListData& other) {
    if (other.packing == nullptr || other.packing->unpacked) {
        items = other.items;
    } else {
        packing = std::make_unique<Packing>();
        packing->list = other.packing->list;
        packing->mark = other.packing->mark;
        packing->converts_to = other.packing->converts_to;
    }
}

ListData& ListData::operator=(ListData other) noexcept {
    items.swap(other.items);
    packing.swap(other.packing);
    return *this;
}

Value Packing::value_of(std::shared_ptr<const PackedList> list) {
    Value value = Value::list({});
    std::unique_ptr<Packing>& packing = std::get<ListData>(value.data_).packing;
    packing = std::make_unique<Packing>();
    packing->list = std::move(list);
    return value;
}

Packing* Packing::of(const Value& value) {
    const ListData* list = std::get_if<ListData>(&value.data_);
    Packing* packing = list == nullptr ? nullptr : list->packing.get();
    return packing == nullptr || packing->unpacked ? nullptr : packing;
}

ListView::ListView(const Value& list) : packing_(Packing::of(list)) {
    if (packing_ == nullptr) plain_ = list.items().data();
    size_ = list.size();
}

const Value& ListView::operator[](std::size_t index) const {
    if (packing_ == nullptr) return plain_[first_ + index];
    if (!reader_) reader_ = packed()->reader();
    current_ = reader_(first_ + index);
    if (packing_->mark) packing_->mark(current_);
    return current_;
}

ListView ListView::part(std::size_t first, std::size_t end) const {
    ListView view;
    view.plain_ = plain_;
    view.packing_ = packing_;
    view.first_ = first_ + first;
    view.size_ = std::min(end, size_) - first;
    return view;
}

std::size_t ListView::mismatch(const ListView& other, std::size_t from) const {
    const std::size_t end = std::min(size_, other.size_);
    const bool hashed = element() != nullptr && other.element() != nullptr &&
                        first_ == other.first_ && *element() == *other.element();
    for (; from < end; ++from) {
        if (hashed && (first_ + from) % page_rows == 0) {
            from = packed()->next_change(*other.packed(), (first_ + from) / page_rows) * page_rows -
                   first_;
        }
        if (from < end && (*this)[from] != other[from]) return from;
    }
    return end;
}

std::size_t ListView::common_end(const ListView& other) const {
    const std::size_t most = std::min(size_, other.size_);
    std::size_t count = 0;
    while (count < most && (*this)[size_ - 1 - count] == other[other.size_ - 1 - count]) ++count;
    return count;
}

void each_handle(const Value& value, FunctionRef<void(Entity)> visit) {
    if (value.kind() == Value::Kind::list) {
        const ListView items(value);
        if (items.element() != nullptr && !holds_entities(*items.element())) return;
        for (const Value& item : items) each_handle(item, visit);
    } else if (value.kind() == Value::Kind::object) {
        for (const Value::Member& member : value.members()) each_handle(member.value, visit);
    } else if (value.kind() == Value::Kind::entity && value.as_entity()) {
        visit(value.as_entity());
    }
}

} // namespace stele::detail
