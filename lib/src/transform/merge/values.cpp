#include "transform/merge/values.hpp"

#include "schema/layout.hpp"
#include "schema/value_text.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/merge/multimaps.hpp"

#include <stele/detail/hints.hpp>

namespace stele::detail {
namespace {

/// A date, or a time in seconds and nanoseconds: its fields are the digits of one value. The types
/// of a file tell no more than its fields do.
bool is_one_value(const Type& structure) {
    static const Type date =
        Type::structure({{"year", TypeKind::i16}, {"month", TypeKind::u8}, {"day", TypeKind::u8}});
    static const Type time =
        Type::structure({{"seconds", TypeKind::i64}, {"nanoseconds", TypeKind::u32}});
    return structure == date || structure == time;
}

class ValueMerger {
  public:
    ValueMerger(const Conflict& place, ConflictLog& conflicts)
        : place_(place), conflicts_(conflicts) {}

    std::optional<Value> merge(const Type& type, const Values& values, const std::string& path) {
        if (const std::optional<Value>* agreed = values.agreed()) return *agreed;
        std::optional<Value> merged;
        if (values.ours && values.theirs) merged = by_parts(type, values, path);
        return merged ? merged : ask(type, values, path);
    }

  private:
    [[nodiscard]] Conflict conflict_at(const Values& values, const std::string& path) const {
        Conflict conflict = between(place_, values);
        conflict.field = path.substr(path.starts_with('.') ? 1 : 0);
        return conflict;
    }

    STELE_DETAIL_NOINLINE std::optional<Value> ask(const Type& type, const Values& values,
                                                   const std::string& path) {
        return conflicts_.decide_value(conflict_at(values, path), type);
    }

    template <class Get> static Values parts_of(const Values& values, const Get& get) {
        return values.map([&](const std::optional<Value>& whole) {
            return whole ? std::optional<Value>(get(*whole)) : std::nullopt;
        });
    }

    template <class Test> static bool all_are(const Values& values, const Test& test) {
        return (!values.base || test(*values.base)) && test(*values.ours) && test(*values.theirs);
    }

    /// Nothing if it can only be decided as a whole.
    std::optional<Value> by_parts(const Type& type, const Values& values, const std::string& path) {
        switch (type.kind()) {
        case TypeKind::structure:
            if (is_one_value(type)) return std::nullopt;
            return fields(type.fields(), values, path);
        case TypeKind::variant: {
            const std::string& held = values.ours->members()[0].name;
            if (!all_are(values, [&](const Value& one) { return one.find(held) != nullptr; })) {
                return std::nullopt;
            }
            return fields({type.field(held), 1}, values, path);
        }
        case TypeKind::optional:
            if (can_be_null(type.element()) ||
                !all_are(values, [](const Value& one) { return !one.is_null(); })) {
                return std::nullopt;
            }
            return by_parts(type.element(), values, path);
        case TypeKind::map:
        case TypeKind::set: return keyed(type, values, path);
        case TypeKind::array:
        case TypeKind::list: {
            // A list takes much of the stack. Only a recursive type can have more in one another.
            if (open_lists_ == Type::max_depth) return std::nullopt;
            ++open_lists_;
            std::optional<Value> merged = list(type, values, path);
            --open_lists_;
            return merged;
        }
        default: return std::nullopt;
        }
    }

    Value fields(std::span<const Field> all, const Values& values, const std::string& path) {
        std::vector<Value::Member> members;
        for (const Field& field : all) {
            const Values own =
                parts_of(values, [&](const Value& whole) { return whole[field.name]; });
            members.push_back({field.name, *merge(field.type, own, path + field_step(field.name))});
        }
        return Value::object(std::move(members));
    }

    STELE_DETAIL_NOINLINE Value keyed(const Type& type, const Values& values,
                                      const std::string& path) {
        const bool is_map = type.kind() == TypeKind::map;
        std::map<std::string, std::pair<Value, Values>> entries;
        for (const auto member : {&Values::base, &Values::ours, &Values::theirs}) {
            if (!(values.*member)) continue;
            for (const Value& item : (values.*member)->items()) {
                const Value& key = is_map ? item[0] : item;
                auto& entry = entries[to_json(key)];
                entry.first = key;
                entry.second.*member = is_map ? item[1] : Value();
            }
        }
        std::vector<Value> items;
        for (auto& [text, entry] : entries) {
            // The members of a set only come and go, so they never conflict.
            std::optional<Value> held = is_map ? merge(type.element().fields()[1].type,
                                                       entry.second, cat(path, "[", text, "]"))
                                               : *entry.second.agreed();
            if (held) {
                items.push_back(is_map ? Value::list({entry.first, std::move(*held)})
                                       : entry.first);
            }
        }
        return Value::list(std::move(items));
    }

    /// The first index from `from` on at which both sides differ from the base, or else the size.
    static std::size_t next_meeting(const Lists& lists, std::size_t from) {
        for (;; ++from) {
            from = lists.theirs.mismatch(lists.base, from);
            if (from == lists.base.size() || lists.ours[from] != lists.base[from]) return from;
        }
    }

    /// Whether going by position would put one side's edit on an element that the other moved
    /// there.
    STELE_DETAIL_NOINLINE static bool has_shifted(const Type& type, const Lists& lists) {
        if (next_meeting(lists, 0) == lists.base.size()) return false;
        const bool of_cells = is_cell(lists.base[0]);
        if (of_cells && type.kind() == TypeKind::array) return false;
        const auto has_any = [&](Side side) {
            return has_moves(lists.base, lists[side]) ||
                   has_painted_moves(type.element(), lists.base, lists[side]);
        };
        return std::ranges::any_of(both_sides, has_any) && (!of_cells || !has_repeats(lists.base));
    }

    STELE_DETAIL_NOINLINE std::optional<Value> list(const Type& type, const Values& values,
                                                    const std::string& path) {
        const Lists lists = values.map(
            [](const std::optional<Value>& one) { return one ? ListView(*one) : ListView(); });
        if (multi_of(type) != Multi::none) {
            if (!values.base) return std::nullopt;
            const std::optional<KeyGroups> groups = group_by_key(type, lists);
            return groups ? by_key(type, *groups, path) : whole_elements(type, lists, path);
        }
        const bool is_array = type.kind() == TypeKind::array;
        if (all_are(values, [&](const Value& one) { return one.size() == lists.ours.size(); }) &&
            (values.base ? !has_shifted(type, lists) : is_array)) {
            return cells(type.element(), lists, path);
        }
        if (is_array || !values.base) return std::nullopt;
        return merge_list(
            type.element(), lists,
            [&](std::size_t index, const Values& element) {
                return *merge(type.element(), element, cat(path, "[", index, "]"));
            },
            [&](std::optional<std::size_t> index, const Values& inserts) {
                return ask_insert(type, index, inserts, path);
            });
    }

    std::optional<Side> ask_insert(const Type& type, std::optional<std::size_t> index,
                                   const Values& inserts, const std::string& path) {
        return conflicts_.decide_insert(
            conflict_at(inserts, index ? cat(path, "[", *index, "]") : path), type);
    }

    /// An element that differs is another element, so its parts are never merged. Nothing if the
    /// sides replaced one in different ways: a choice for one place could lose or double another.
    std::optional<Value> whole_elements(const Type& type, const Lists& lists,
                                        const std::string& path) {
        bool disputed = false;
        std::optional<Value> merged = merge_list(
            type.element(), lists,
            [&](std::size_t, const Values& element) {
                disputed = true;
                return *element.base;
            },
            [&](std::optional<std::size_t> index, const Values& inserts) {
                return disputed ? std::nullopt : ask_insert(type, index, inserts, path);
            });
        return disputed ? std::nullopt : merged;
    }

    STELE_DETAIL_NOINLINE std::optional<Value> by_key(const Type& type, const KeyGroups& groups,
                                                      const std::string& path) {
        ListBuilder items(type.element());
        for (const auto& [key, lists] : groups) {
            if (const ListView* agreed = lists.agreed()) {
                items.append(*agreed);
                continue;
            }
            const std::string place = cat(path, "[key=", to_json(key), "]");
            if (lists.base.size() == 1 && lists.ours.size() == 1 && lists.theirs.size() == 1) {
                const Values entry =
                    lists.map([](const ListView& list) { return std::optional<Value>(list[0]); });
                items.push(*merge(type.element(), entry, place));
                continue;
            }
            std::optional<Value> merged = whole_elements(type, lists, place);
            if (!merged) {
                const Values entries = lists.map([&](const ListView& list) {
                    ListBuilder part(type.element());
                    part.append(list);
                    return list.empty() ? std::nullopt : std::optional<Value>(part.finish());
                });
                merged = ask(type, entries, place);
            }
            if (merged) items.append(ListView(*merged));
        }
        return items.finish();
    }

    /// Ours, but for the cells that theirs changed. Neighbouring numbers that conflict are one
    /// conflict. The base is empty if there is none.
    Value cells(const Type& element, const Lists& lists, const std::string& path) {
        const std::size_t size = lists.ours.size();
        const auto of_each = [&](const auto& get) {
            return lists.map([&](const ListView& list) {
                return list.empty() ? std::nullopt : std::optional<Value>(get(list));
            });
        };
        const auto cell = [&](std::size_t i) {
            return of_each([&](const ListView& list) { return list[i]; });
        };
        const bool plain =
            size != 0 && is_cell(lists.ours[0]) && element.kind() != TypeKind::optional;
        const ListView& unchanged = lists.base.empty() ? lists.ours : lists.base;
        ListBuilder items(element);
        for (;;) {
            const std::size_t first = lists.theirs.mismatch(unchanged, items.size());
            items.append(lists.ours.part(items.size(), first));
            if (first == size) return items.finish();
            std::size_t end = first;
            while (plain && end < size && cell(end).agreed() == nullptr) ++end;
            if (end < first + 2) {
                items.push(*merge(element, cell(first), cat(path, "[", first, "]")));
                continue;
            }
            const Values run = of_each([&](const ListView& list) {
                ListBuilder part(element);
                part.append(list.part(first, end));
                return part.finish();
            });
            const Value chosen = *ask(Type::array(element, end - first), run,
                                      cat(path, "[", first, "..", end - 1, "]"));
            items.append(ListView(chosen));
        }
    }

    const Conflict& place_;
    ConflictLog& conflicts_;
    std::size_t open_lists_ = 0;
};

} // namespace

std::optional<Value> merge_values(const Type& type, const Values& values, const Conflict& place,
                                  ConflictLog& conflicts) {
    return ValueMerger(place, conflicts).merge(type, values, "");
}

} // namespace stele::detail
