#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

namespace stele::detail {

/// The rows under one dirty mark, and in one range of a snapshot's column.
inline constexpr std::size_t page_rows = 1024;

/// A whole byte, so that threads can mark different pages; not a `char`, so that it aliases
/// nothing.
enum class Mark : std::uint8_t { clean, dirty };

/// The jobs of a `par_each` may mark one page at once.
inline void mark(Mark& page) {
#if defined(__GNUC__)
    Mark dirty = Mark::dirty;
    __atomic_store(&page, &dirty, __ATOMIC_RELAXED);
#else
    static_cast<volatile Mark&>(page) = Mark::dirty;
#endif
}

/// What a `Paged` list remembers of its last capture. It travels with the list when that is copied
/// or moved. A page without a mark is dirty.
struct PageMarks {
    std::vector<Mark> marks;
    std::shared_ptr<const void> captured;

    void touch(std::size_t index) {
        if (index / page_rows < marks.size()) mark(marks[index / page_rows]);
    }
    void touch_from(std::size_t index) {
        if (index / page_rows < marks.size()) marks.resize(index / page_rows);
    }
};

struct PagedAccess {
    template <class P> static auto& items(P& paged) { return paged.items_; }
    template <class P> static PageMarks& marks(P& paged) { return paged.marks_; }
};

} // namespace stele::detail
