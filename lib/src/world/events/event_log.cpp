#include "world/events/event_log.hpp"

namespace stele::detail {
namespace {

template <class T> void resize_front(std::vector<T>& items, std::size_t from, std::size_t to) {
    if (to > from) items.insert(items.begin(), to - from, T());
    if (to < from) {
        const std::size_t count = std::min(from - to, items.size());
        items.erase(items.begin(), items.begin() + static_cast<std::ptrdiff_t>(count));
    }
}

} // namespace

void EventLog::push_front(const Entry& entry) {
    if (first_ == 0 || first_payload() < entry.payload.size()) {
        const std::size_t room = size() / 2 + 1;
        leave_room(room, room * live(*entry.type).objects.size());
    }
    const std::size_t payload_at = first_payload() - entry.payload.size();
    records_[--first_] = record_of(entry, payload_at);
    copy_bytes(payloads_.data() + payload_at, entry.payload.data(), entry.payload.size());
    if (is_pooled(entry)) share(first_, entry);
}

void EventLog::keep_first(std::size_t count) {
    if (count == size()) return;
    payloads_.resize(records_[first_ + count].payload_at);
    records_.resize(first_ + count);
    if (shares_.size() > records_.size()) shares_.resize(records_.size());
}

void EventLog::share(std::size_t record, const Entry& entry) {
    if (record >= shares_.size()) shares_.resize(record + 1);
    shares_[record] = PayloadPool::share(entry.payload.data());
}

void EventLog::leave_room(std::size_t records, std::size_t bytes) {
    const std::size_t unused_bytes = first_payload();
    resize_front(payloads_, unused_bytes, bytes);
    resize_front(records_, first_, records);
    if (!shares_.empty()) resize_front(shares_, first_, records);
    first_ = records;
    for (Record& record : std::span(records_).subspan(first_)) {
        record.payload_at = record.payload_at - unused_bytes + bytes;
    }
}

} // namespace stele::detail
