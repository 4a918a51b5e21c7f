#pragma once

#include "base/support.hpp"

namespace stele::detail {

/// One line under an entity's heading: a mark or a space, what it is about, and its value in a
/// column.
inline void append_line(std::string& out, char mark, std::string_view subject,
                        std::string_view value) {
    constexpr std::size_t width = 14;
    out += cat("  ", std::string_view(&mark, 1), " ", subject);
    if (!value.empty()) {
        out +=
            cat(std::string(subject.size() < width ? width - subject.size() : 1, ' '), " ", value);
    }
    out += '\n';
}

} // namespace stele::detail
