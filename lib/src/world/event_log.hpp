#pragma once

#include "types/event_row.hpp"
#include "types/support.hpp"

#include <stele/detail/notice.hpp>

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

        [[nodiscard]] Notice notice() const;
    };

    [[nodiscard]] std::size_t size() const { return kept_.size() - first_; }
    [[nodiscard]] bool empty() const { return size() == 0; }
    Entry operator[](std::size_t position) const;

    void push(const Entry& entry);
    Entry pop() {
        const Entry entry = (*this)[0];
        ++first_;
        return entry;
    }
    void keep_first(std::size_t count);

  private:
    struct Kept {
        const TypeData* type;
        Entity source;
        Entity target;
        std::size_t payload_at;
        std::uint32_t payload_size;
        Happening happening;
    };
    void trim();

    std::vector<Kept> kept_;
    Bytes payloads_;
    /// Those before it have been read.
    std::size_t first_ = 0;
};

} // namespace stele::detail
