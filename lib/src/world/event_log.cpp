#include "world/event_log.hpp"

#include <algorithm>

namespace stele::detail {

Notice EventLog::Entry::notice() const {
    const auto code = static_cast<unsigned>(happening);
    const auto removed = static_cast<unsigned>(Happening::removed);
    return {type,
            source,
            target,
            static_cast<PairEvent::Kind>(std::min(code, removed)),
            static_cast<PairEvent::Cause>(std::max(code, removed) - removed),
            payload.empty() ? nullptr : payload.data()};
}

EventLog::Entry EventLog::operator[](std::size_t position) const {
    const Kept& kept = kept_[first_ + position];
    return {kept.type, kept.source, kept.target, kept.happening,
            ByteView(payloads_).subspan(kept.payload_at, kept.payload_size)};
}

void EventLog::keep_first(std::size_t count) {
    if (count == size()) return;
    payloads_.resize(kept_[first_ + count].payload_at);
    kept_.resize(first_ + count);
}

void EventLog::trim() {
    const std::size_t read_bytes = empty() ? payloads_.size() : kept_[first_].payload_at;
    payloads_.erase(payloads_.begin(), payloads_.begin() + static_cast<std::ptrdiff_t>(read_bytes));
    kept_.erase(kept_.begin(), kept_.begin() + static_cast<std::ptrdiff_t>(first_));
    for (Kept& kept : kept_) kept.payload_at -= read_bytes;
    first_ = 0;
}

void EventLog::push(const Entry& entry) {
    if (first_ > size()) trim();
    kept_.push_back({entry.type, entry.source, entry.target, payloads_.size(),
                     static_cast<std::uint32_t>(entry.payload.size()), entry.happening});
    append(payloads_, entry.payload);
}

} // namespace stele::detail
