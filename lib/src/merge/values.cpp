#include "merge/values.hpp"

#include "merge/lists.hpp"
#include "types/layout.hpp"
#include "types/text.hpp"

#include <algorithm>
#include <iterator>

namespace stele::detail {
namespace {

class ValueMerger {
  public:
    ValueMerger(const Conflict& place, Court& court) : place_(place), court_(court) {}

    std::optional<Value> merge(const Type& type, const Values& values, const std::string& path) {
        if (const std::optional<Value>* agreed = values.agreed()) return *agreed;
        std::optional<Value> merged;
        if (values.ours && values.theirs) merged = by_parts(type, values, path);
        return merged ? merged : ask(type, values, path);
    }

  private:
    std::optional<Value> ask(const Type& type, const Values& values, const std::string& path) {
        Conflict conflict = between(place_, values);
        conflict.field = path.substr(path.starts_with('.') ? 1 : 0);
        return court_.decide_value(std::move(conflict), type);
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
        case TypeKind::structure: return fields(type.fields(), values, path);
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
        case TypeKind::list: return list(type, values, path);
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

    Value keyed(const Type& type, const Values& values, const std::string& path) {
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

    /// Whether going by position would put one side's edit on an element that the other moved
    /// there.
    static bool has_shifted(const Type& type, const Values& values) {
        const std::span<const Value> base = values.base->items();
        bool meet = false;
        for (std::size_t i = 0; i < base.size() && !meet; ++i) {
            meet = (*values.ours)[i] != base[i] && (*values.theirs)[i] != base[i];
        }
        if (!meet || (is_cell(base[0]) && (type.kind() == TypeKind::array || has_repeats(base)))) {
            return false;
        }
        return has_moves(base, values.ours->items()) || has_moves(base, values.theirs->items());
    }

    std::optional<Value> list(const Type& type, const Values& values, const std::string& path) {
        const std::size_t size = values.ours->items().size();
        const bool is_array = type.kind() == TypeKind::array;
        if (all_are(values, [&](const Value& one) { return one.items().size() == size; }) &&
            (values.base ? !has_shifted(type, values) : is_array)) {
            return cells(type.element(), values, path);
        }
        if (is_array || !values.base) return std::nullopt;
        return merge_list(values.map([](const std::optional<Value>& one) { return one->items(); }),
                          [&](std::size_t index, const Values& element) {
                              return *merge(type.element(), element, cat(path, "[", index, "]"));
                          });
    }

    /// Neighbouring numbers that conflict are one conflict.
    Value cells(const Type& element, const Values& values, const std::string& path) {
        const std::size_t size = values.ours->items().size();
        const auto cell = [&](std::size_t i) {
            return parts_of(values, [&](const Value& whole) { return whole[i]; });
        };
        const bool plain =
            size != 0 && is_cell((*values.ours)[0]) && element.kind() != TypeKind::optional;
        std::vector<Value> items;
        while (items.size() < size) {
            const std::size_t first = items.size();
            std::size_t end = first;
            while (plain && end < size && !agree_at(values, end)) ++end;
            if (end < first + 2) {
                items.push_back(*merge(element, cell(first), cat(path, "[", first, "]")));
                continue;
            }
            const Values run = parts_of(values, [&](const Value& whole) {
                const std::span<const Value> part = whole.items().first(end).subspan(first);
                return Value::list({part.begin(), part.end()});
            });
            const Value chosen = *ask(Type::array(element, end - first), run,
                                      cat(path, "[", first, "..", end - 1, "]"));
            std::ranges::copy(chosen.items(), std::back_inserter(items));
        }
        return Value::list(std::move(items));
    }

    static bool agree_at(const Values& values, std::size_t i) {
        return parts_of(values, [&](const Value& whole) { return whole[i]; }).agreed() != nullptr;
    }

    const Conflict& place_;
    Court& court_;
};

} // namespace

std::optional<Value> merge_values(const Type& type, const Values& values, const Conflict& place,
                                  Court& court) {
    return ValueMerger(place, court).merge(type, values, "");
}

} // namespace stele::detail
