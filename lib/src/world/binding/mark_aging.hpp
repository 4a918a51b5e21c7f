// When a page's mark may go; see page_marks.hpp.
#pragma once

#include "base/support.hpp"

#include <stele/detail/page_marks.hpp>

#include <span>

namespace stele::detail {

/// Which writable references are past their life when a snapshot or a restore ends.
enum class Expired : std::uint8_t {
    none,
    /// Those from before the last snapshot or restore, since a structural change has come between.
    earlier,
    all,
};

/// A structural change does not end a reference into a resource.
constexpr Expired for_resource(Expired expired) {
    return expired == Expired::all ? Expired::all : Expired::none;
}

/// The first page from `from` on that has a mark, or one past the end.
inline std::size_t next_marked(std::span<const Mark> marks, std::size_t from) {
    constexpr std::size_t word = sizeof(std::uint64_t);
    while (from + word <= marks.size() &&
           load_as<std::uint64_t>(reinterpret_cast<const std::byte*>(&marks[from])) == 0) {
        from += word;
    }
    while (from < marks.size() && marks[from] == Mark::clean) ++from;
    return from;
}

inline bool any_marked(std::span<const Mark> marks) { return next_marked(marks, 0) < marks.size(); }

template <class Visit> void each_marked(std::span<const Mark> marks, const Visit& visit) {
    for (std::size_t page = 0; (page = next_marked(marks, page)) < marks.size(); ++page) {
        visit(page);
    }
}

/// For pages that a snapshot has just compared, or a restore has just written.
inline void age_marks(std::span<Mark> marks, Expired expired) {
    const Mark lowest_kept = expired == Expired::none ? Mark::referenced_earlier : Mark::referenced;
    const Mark kept = expired == Expired::all ? Mark::clean : Mark::referenced_earlier;
    each_marked(marks, [&](std::size_t page) {
        marks[page] = marks[page] >= lowest_kept ? kept : Mark::clean;
    });
}

} // namespace stele::detail
