// When a page's mark may go; see page_marks.hpp.
#pragma once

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

/// For pages that a snapshot has just compared, or a restore has just written.
inline void age_marks(std::span<Mark> marks, Expired expired) {
    const Mark lowest_kept = expired == Expired::none ? Mark::referenced_earlier : Mark::referenced;
    const Mark kept = expired == Expired::all ? Mark::clean : Mark::referenced_earlier;
    for (Mark& page : marks) page = page >= lowest_kept ? kept : Mark::clean;
}

inline bool any_marked(std::span<const Mark> marks) {
    // The compiler gives vector code to this loop, but not to one that stops early.
    std::uint8_t bits = 0;
    for (const Mark page : marks) bits |= static_cast<std::uint8_t>(page);
    return bits != 0;
}

} // namespace stele::detail
