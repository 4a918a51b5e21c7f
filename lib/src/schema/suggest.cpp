#include "schema/suggest.hpp"

#include "base/support.hpp"
#include "base/text.hpp"
#include "schema/layout.hpp"

#include <algorithm>
#include <numeric>
#include <set>

namespace stele::detail {
namespace {

/// Nobody mistypes a longer one by hand, and the comparison is quadratic.
constexpr std::size_t longest_typed_name = 64;

/// Letters added, left out, changed or swapped.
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
            row[j] =
                std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
                row[j] = std::min(row[j], older[j - 2] + 1);
            }
        }
    }
    return row.back();
}

bool is_much_the_same(const Type& saved, const Type& present) {
    const auto is_numeric = [](TypeKind kind) {
        return is_integer(kind) || kind == TypeKind::f32 || kind == TypeKind::f64;
    };
    std::set<std::pair<const Type*, const Type*>> seen;
    std::vector<std::pair<const Type*, const Type*>> waiting{{&saved, &present}};
    while (!waiting.empty()) {
        const auto [old, now] = waiting.back();
        waiting.pop_back();
        if (!seen.emplace(old, now).second) continue;
        if (*old == *now || (is_numeric(old->kind()) && is_numeric(now->kind()))) return true;
        if (old->kind() == TypeKind::optional) {
            waiting.emplace_back(&old->element(), now);
        } else if (now->kind() == TypeKind::optional) {
            waiting.emplace_back(old, &now->element());
        } else if (old->kind() == now->kind()) {
            if (has_element(old->kind())) waiting.emplace_back(&old->element(), &now->element());
            for (const Field& field : old->fields()) {
                const Field* kept = now->field(field.name);
                if (kept != nullptr) waiting.emplace_back(&field.type, &kept->type);
            }
        }
    }
    return false;
}

} // namespace

NearestName::NearestName(std::string_view given)
    : given_(given), distance_(std::min<std::size_t>((given.size() + 1) / 3, 3) + 1) {}

void NearestName::offer(std::string_view known) {
    const auto [shorter, longer] = std::minmax({given_.size(), known.size()});
    if (longer > longest_typed_name || longer - shorter >= distance_) return;
    // Case is free.
    if (const std::size_t slips = count_slips(folded(given_), folded(known)); slips < distance_) {
        distance_ = slips;
        best_ = known;
    }
}

std::string NearestName::advice() const {
    return best_.empty() ? "" : cat("; did you mean ", quote(best_), "?");
}

std::string likely_new_name(const Field& old, std::span<const Field> added) {
    if (added.size() == 1 && is_much_the_same(old.type, added[0].type)) return added[0].name;
    NearestName nearest(old.name);
    for (const Field& field : added) nearest.offer(field.name);
    return nearest.name();
}

} // namespace stele::detail
