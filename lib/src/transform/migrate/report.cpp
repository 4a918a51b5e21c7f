#include <stele/evolution.hpp>

#include "base/support.hpp"

#include <stele/text.hpp>

#include <algorithm>
#include <array>

namespace stele {

bool LoadReport::has(What what, std::string_view subject) const {
    return std::ranges::any_of(
        notes, [&](const Note& note) { return note.what == what && note.subject == subject; });
}

std::string_view to_string(LoadReport::What what) {
    constexpr std::array<std::string_view, 6> names{"migrated",  "renamed", "converted",
                                                    "defaulted", "dropped", "carried"};
    return names.at(static_cast<std::size_t>(what));
}

std::string to_text(const LoadReport& report) {
    std::string out;
    for (const LoadReport::Note& note : report.notes) {
        out += detail::cat(to_string(note.what), " ",
                           note.subject.empty() ? "the game" : printable(note.subject),
                           note.detail.empty() ? "" : " ", printable(note.detail), "\n");
    }
    return out;
}

} // namespace stele
