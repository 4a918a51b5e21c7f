#include "transform/merge/multimaps.hpp"

#include "schema/layout.hpp"
#include "transform/retype/retyper.hpp"

namespace stele::detail {

std::optional<KeyGroups> group_by_key(const Type& type, const Lists& lists) {
    if (multi_of(type) != Multi::map || type.element().kind() != TypeKind::structure) {
        return std::nullopt;
    }
    const Field* const key = type.element().field("key");
    if (key == nullptr) return std::nullopt;
    constexpr std::array members{&Lists::base, &Lists::ours, &Lists::theirs};
    std::set<std::string> seen;
    std::vector<Value> keys;
    for (const auto member : members) {
        for (const Value& entry : lists.*member) {
            if (seen.insert(to_json(entry["key"])).second) keys.push_back(entry["key"]);
        }
    }
    const std::optional<Value> sorted = normal(Type::set(key->type), Value::list(std::move(keys)));
    if (!sorted) return std::nullopt;
    KeyGroups groups;
    for (const Value& one : ListView(*sorted)) groups.emplace_back(one, Lists());
    for (const auto member : members) {
        const ListView& list = lists.*member;
        std::size_t end = 0;
        for (auto& [one, group] : groups) {
            const std::size_t first = end;
            while (end < list.size() && list[end]["key"] == one) ++end;
            group.*member = list.part(first, end);
        }
        if (end != list.size()) return std::nullopt;
    }
    return groups;
}

} // namespace stele::detail
