#include "types/suggest.hpp"

#include "types/support.hpp"
#include "types/text.hpp"

#include <algorithm>
#include <numeric>

namespace stele::detail {
namespace {

/// Nobody mistypes a longer one by hand, and the comparison is quadratic.
constexpr std::size_t longest_typed_name = 64;

bool same_letter(char a, char b) {
    const auto lower = [](char letter) {
        return letter >= 'A' && letter <= 'Z' ? letter | 0x20 : letter;
    };
    return lower(a) == lower(b);
}

/// Letters added, left out, changed or swapped; case is free.
std::size_t count_slips(std::string_view a, std::string_view b) {
    std::vector<std::size_t> older(b.size() + 1);
    std::vector<std::size_t> old(b.size() + 1);
    std::vector<std::size_t> row(b.size() + 1);
    std::iota(row.begin(), row.end(), std::size_t{0});
    for (std::size_t i = 1; i <= a.size(); ++i) {
        older.swap(old);
        old.swap(row);
        row[0] = i;
        for (std::size_t j = 1; j <= b.size(); ++j) {
            row[j] = std::min({old[j] + 1, row[j - 1] + 1,
                               old[j - 1] + (same_letter(a[i - 1], b[j - 1]) ? 0 : 1)});
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1])) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

} // namespace

NearestName::NearestName(std::string_view given)
    : given_(given), distance_(std::min<std::size_t>((given.size() + 1) / 3, 3) + 1) {}

void NearestName::offer(std::string_view known) {
    const auto [shorter, longer] = std::minmax({given_.size(), known.size()});
    if (longer > longest_typed_name || longer - shorter >= distance_) return;
    if (const std::size_t slips = count_slips(given_, known); slips < distance_) {
        distance_ = slips;
        best_ = known;
    }
}

std::string NearestName::advice() const {
    return best_.empty() ? "" : cat("; did you mean ", quote(best_), "?");
}

std::string likely_new_name(std::string_view old, std::span<const std::string_view> added) {
    if (added.size() == 1) return std::string(added[0]);
    NearestName nearest(old);
    for (const std::string_view name : added) nearest.offer(name);
    return nearest.name();
}

} // namespace stele::detail
