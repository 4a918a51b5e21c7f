#pragma once

#include "schema/event_row.hpp"
#include "world/storage/live_type.hpp"

#include <stele/detail/raw_event.hpp>

#include <algorithm>

namespace stele::detail {

/// Events, first in first out, with copies of their payloads.
class EventLog {
  public:
    struct Entry {
        const TypeData* type = nullptr;
        Entity source;
        Entity target;
        Happening happening = Happening::added;
        /// Empty if it has none. Valid until the log next changes, and not aligned.
        ByteView payload{};

        [[nodiscard]] RawEvent raw() const {
            const auto code = static_cast<unsigned>(happening);
            const auto removed = static_cast<unsigned>(Happening::removed);
            return {type,
                    source,
                    target,
                    static_cast<PairEvent::Kind>(std::min(code, removed)),
                    static_cast<PairEvent::Cause>(std::max(code, removed) - removed),
                    payload.empty() ? nullptr : payload.data()};
        }
    };

    [[nodiscard]] std::size_t size() const { return records_.size() - first_; }
    [[nodiscard]] bool empty() const { return size() == 0; }
    Entry operator[](std::size_t position) const {
        const Record& record = records_[first_ + position];
        return {record.type, record.source, record.target, record.happening,
                ByteView(payloads_).subspan(record.payload_at, record.payload_size)};
    }

    void push(const Entry& entry) {
        if (first_ > size()) leave_room(0, 0);
        records_.push_back(record_of(entry, payloads_.size()));
        append(payloads_, entry.payload);
        if (is_pooled(entry)) share(records_.size() - 1, entry);
    }
    /// A copy of a pooled payload is good until the next call.
    Entry pop() {
        const Entry entry = (*this)[0];
        if (first_ < shares_.size()) last_read_ = std::move(shares_[first_]);
        ++first_;
        return entry;
    }
    /// Makes it the oldest.
    void push_front(const Entry& entry);
    /// Makes every event one of this type.
    void retype(const TypeData* type) {
        for (Record& record : records_) record.type = type;
    }
    void keep_first(std::size_t count);

  private:
    struct Record {
        const TypeData* type;
        Entity source;
        Entity target;
        std::size_t payload_at;
        std::uint32_t payload_size;
        Happening happening;
    };

    static Record record_of(const Entry& entry, std::size_t payload_at) {
        const auto size = static_cast<std::uint32_t>(entry.payload.size());
        return {entry.type, entry.source, entry.target, payload_at, size, entry.happening};
    }
    static bool is_pooled(const Entry& entry) {
        return !entry.payload.empty() && live(*entry.type).objects.pooled();
    }
    [[nodiscard]] std::size_t first_payload() const {
        return empty() ? payloads_.size() : records_[first_].payload_at;
    }
    void share(std::size_t record, const Entry& entry);
    /// Leaves just so many unused records, and bytes of payloads, before the oldest event.
    void leave_room(std::size_t records, std::size_t bytes);

    std::vector<Record> records_;
    Bytes payloads_;
    /// For each record up to the last that has a pooled payload, a share in that.
    std::vector<std::shared_ptr<const void>> shares_;
    std::shared_ptr<const void> last_read_;
    /// The records before it are unused.
    std::size_t first_ = 0;
};

} // namespace stele::detail
