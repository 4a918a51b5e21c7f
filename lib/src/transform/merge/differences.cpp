#include "transform/merge/differences.hpp"

#include "schema/layout.hpp"
#include "schema/value_text.hpp"
#include "transform/merge/nested_lists.hpp"
#include "transform/merge/values.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::size_t part_width = 40;

/// The first places at which two values differ, each as `[40] (3 -> 9)`.
class DifferenceList {
  public:
    DifferenceList(const Type& type, const Value& before, const Value& after) {
        compare(type, before, after, "");
    }

    std::vector<std::string> places;
    /// There may be more.
    [[nodiscard]] bool is_full() const { return places.size() >= 1000; }

  private:
    void add(const std::string& path, const std::string& change) {
        places.push_back(cat(path.substr(path.starts_with('.') ? 1 : 0), path.empty() ? "(" : " (",
                             change, ")"));
    }

    void compare(const Type& type, const Value& before, const Value& after,
                 const std::string& path) {
        if (is_full() || before == after || by_parts(type, before, after, path)) return;
        const auto text = [&](const Value& one, const Value& other) {
            return type.kind() == TypeKind::string
                       ? excerpt(to_string(one), to_string(other), part_width, 20, 12)
                       : abbreviate(one, part_width);
        };
        add(path, cat(text(before, after), " -> ", text(after, before)));
    }

    bool by_parts(const Type& type, const Value& before, const Value& after,
                  const std::string& path) {
        switch (type.kind()) {
        case TypeKind::variant:
            if (before.members()[0].name != after.members()[0].name) return false;
            [[fallthrough]];
        case TypeKind::structure:
            for (const auto& [name, own] : after.members()) {
                compare(type.field(name)->type, before[name], own, path + field_step(name));
            }
            return true;
        case TypeKind::optional:
            return !can_be_null(type.element()) && !before.is_null() && !after.is_null() &&
                   by_parts(type.element(), before, after, path);
        case TypeKind::map:
        case TypeKind::set: keyed(ListView(before), ListView(after), path); return true;
        case TypeKind::array:
        case TypeKind::list:
            list(type.element(), ListView(before), ListView(after), path);
            return true;
        default: return false;
        }
    }

    static std::string items_text(const ListView& items) {
        const ListView start = items.part(0, part_width);
        return abbreviate(Value::list({start.begin(), start.end()}), part_width);
    }

    static std::string change_text(const ListView& before, const ListView& after) {
        return before.empty()  ? "adds " + items_text(after)
               : after.empty() ? "removes " + items_text(before)
                               : cat(items_text(before), " -> ", items_text(after));
    }

    static std::string range_step(std::size_t first, std::size_t end) {
        return end > first + 1 ? cat("[", first, "..", end - 1, "]") : cat("[", first, "]");
    }

    void keyed(const ListView& before, const ListView& after, const std::string& path) {
        for (const Hunk& hunk : align(before, after)) {
            add(path, change_text(before.part(hunk.old_first, hunk.old_end),
                                  after.part(hunk.new_first, hunk.new_end)));
        }
    }

    void list(const Type& element, const ListView& before, const ListView& after,
              const std::string& path) {
        const std::size_t size = before.size();
        for (const ListEdit& edit : size == after.size()
                                        ? std::vector<ListEdit>{{{0, size, 0, size}, true}}
                                        : ListAligner(element, before).edits_to(after)) {
            const ListView old_items = before.part(edit.old_first, edit.old_end);
            const ListView items = after.part(edit.new_first, edit.new_end);
            if (edit.in_place) {
                in_place(element, old_items, items, edit.old_first, path);
            } else {
                add(path + range_step(edit.old_first, edit.old_end), change_text(old_items, items));
            }
        }
    }

    /// Neighbouring cells are one place. The lists start at `offset` in the whole.
    void in_place(const Type& element, const ListView& before, const ListView& after,
                  std::size_t offset, const std::string& path) {
        for (std::size_t i = 0; !is_full() && (i = before.mismatch(after, i)) < before.size();) {
            const std::size_t first = i++;
            while (i < before.size() && is_cell(before[i]) && before[i] != after[i]) ++i;
            const std::string place = path + range_step(offset + first, offset + i);
            if (i == first + 1) {
                compare(element, before[first], after[first], place);
            } else {
                add(place, change_text(before.part(first, i), after.part(first, i)));
            }
        }
    }
};

} // namespace

std::string side_text(const Type& type, const Conflict& conflict, Side side) {
    constexpr std::size_t width = 120;
    const Value& own = *(side == Side::ours ? conflict.ours : conflict.theirs);
    const std::optional<Value>& other = side == Side::ours ? conflict.theirs : conflict.ours;
    const Value& before = conflict.base ? *conflict.base : *other;
    if (text_start(own, width).size() <= width) return to_string(own);

    DifferenceList found(type, before, own);
    if (conflict.base && other) {
        // What both sides did does not help to choose between them, so it comes last.
        const std::vector<std::string> places = DifferenceList(type, before, *other).places;
        const std::set<std::string_view> shared(places.begin(), places.end());
        std::ranges::stable_partition(
            found.places, [&](const std::string& place) { return !shared.contains(place); });
    }
    std::string text = cat(abbreviate(own, part_width), ", which differs from ",
                           conflict.base ? "the base" : to_string(other_than(side)), " at ");
    const std::size_t shown = std::min<std::size_t>(found.places.size(), 3);
    for (std::size_t i = 0; i < shown; ++i) text += cat(i == 0 ? "" : ", ", found.places[i]);
    if (shown == found.places.size()) return text;
    return cat(text, " and ", found.is_full() ? "at least " : "", found.places.size() - shown,
               " more");
}

} // namespace stele::detail
