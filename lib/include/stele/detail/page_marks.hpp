// Which pages the next snapshot has to compare.
//
// The library does not see a write through a reference. So a page is marked when a reference into
// it is handed out, and stays marked until a snapshot after that reference's life has compared it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#if !defined(__GNUC__)
#include <intrin.h>
#endif

namespace stele::detail {

/// The rows under one mark, and in one range of a snapshot's column.
inline constexpr std::size_t page_rows = 1024;

/// A whole byte, so that threads can mark different pages; not a `char`, so that it aliases
/// nothing. Each value has the bits of the one before, so adding `written` never lowers a mark.
enum class Mark : std::uint8_t {
    clean = 0,
    /// The library changed the page since the last snapshot or restore.
    written = 1,
    /// A writable reference was handed out before the last snapshot or restore, and may still live.
    referenced_earlier = 3,
    /// One was handed out since then.
    referenced = 7,
};

constexpr Mark with_write(Mark page) { return Mark(static_cast<std::uint8_t>(page) | 1U); }

// The jobs of a `par_each` may call these two for one page at once.

inline void mark_referenced(Mark& page) {
#if defined(__GNUC__)
    Mark referenced = Mark::referenced;
    __atomic_store(&page, &referenced, __ATOMIC_RELAXED);
#else
    static_cast<volatile Mark&>(page) = Mark::referenced;
#endif
}

inline void mark_written(Mark& page) {
#if defined(__GNUC__)
    auto* bits = reinterpret_cast<unsigned char*>(&page);
    if (__atomic_load_n(bits, __ATOMIC_RELAXED) == 0) __atomic_fetch_or(bits, 1, __ATOMIC_RELAXED);
#else
    auto* bits = reinterpret_cast<volatile char*>(&page);
    if (*bits == 0) _InterlockedOr8(bits, 1);
#endif
}

/// What a `Paged` list remembers of its last capture. It travels with the list when that is copied
/// or moved.
struct PageMarks {
    explicit PageMarks(std::size_t size) { resize(0, size); }

    /// One for each page of the list.
    std::vector<Mark> marks;
    std::shared_ptr<const void> captured;

    Mark& of(std::size_t index) { return marks[index / page_rows]; }
    void resize(std::size_t old_size, std::size_t size) {
        marks.resize((size + page_rows - 1) / page_rows, Mark::written);
        const std::size_t first_changed = (old_size < size ? old_size : size) / page_rows;
        if (size != old_size && first_changed < marks.size()) {
            marks[first_changed] = with_write(marks[first_changed]);
        }
    }
};

struct PagedAccess {
    template <class P> static PageMarks& marks(P& paged) { return paged.marks_; }
};

} // namespace stele::detail
