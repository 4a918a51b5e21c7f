#pragma once

#include "base/support.hpp"
#include "schema/event_row.hpp"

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
        /// Empty if it has none. Valid until the next `push`, and not aligned.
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
        if (first_ > size()) trim();
        records_.push_back({entry.type, entry.source, entry.target, payloads_.size(),
                            static_cast<std::uint32_t>(entry.payload.size()), entry.happening});
        append(payloads_, entry.payload);
    }
    Entry pop() {
        const Entry entry = (*this)[0];
        ++first_;
        return entry;
    }
    /// Makes every event one of this type.
    void retype(const TypeData* type) {
        for (Record& record : records_) record.type = type;
    }

    void keep_first(std::size_t count) {
        if (count == size()) return;
        payloads_.resize(records_[first_ + count].payload_at);
        records_.resize(first_ + count);
    }

  private:
    struct Record {
        const TypeData* type;
        Entity source;
        Entity target;
        std::size_t payload_at;
        std::uint32_t payload_size;
        Happening happening;
    };

    void trim() {
        const std::size_t read_bytes = empty() ? payloads_.size() : records_[first_].payload_at;
        payloads_.erase(payloads_.begin(),
                        payloads_.begin() + static_cast<std::ptrdiff_t>(read_bytes));
        records_.erase(records_.begin(), records_.begin() + static_cast<std::ptrdiff_t>(first_));
        for (Record& record : records_) record.payload_at -= read_bytes;
        first_ = 0;
    }

    std::vector<Record> records_;
    Bytes payloads_;
    /// Those before it have been read.
    std::size_t first_ = 0;
};

} // namespace stele::detail
