// For saying in which order rows and pairs are to be.
#pragma once

#include "snapshot/index/stored.hpp"

#include <algorithm>
#include <functional>
#include <set>
#include <unordered_map>

namespace stele::detail {

/// `all` in the order of `ids`, if those are its ids, and a few runs of it make that order.
template <class T, class Id>
std::optional<std::vector<T>> from_few_runs(std::vector<T>& all, const Entities& ids,
                                            const Id& id_of) {
    constexpr std::size_t most_runs = 32;
    if (all.size() != ids.size()) return std::nullopt;
    using Place = typename std::vector<T>::iterator;
    std::vector<std::pair<Place, Place>> runs;
    for (auto next = ids.begin(); next != ids.end();) {
        const auto first = std::ranges::find(all, *next, id_of);
        if (first == all.end() || runs.size() == most_runs) return std::nullopt;
        const auto [end, rest] =
            std::ranges::mismatch(first, all.end(), next, ids.end(), {}, id_of);
        const auto overlaps = [first, last = end](const std::pair<Place, Place>& run) {
            return run.first < last && first < run.second;
        };
        if (std::ranges::any_of(runs, overlaps)) return std::nullopt;
        runs.emplace_back(first, end);
        next = rest;
    }
    std::vector<T> ordered;
    ordered.reserve(all.size());
    for (const auto& [first, end] : runs) {
        ordered.insert(ordered.end(), std::make_move_iterator(first), std::make_move_iterator(end));
    }
    return ordered;
}

/// Those of `all` whose ids are in `first`, in that order, then the others as they were.
template <class T, class Id = std::identity>
std::vector<T> put_first(std::vector<T> all, const Entities& first, const Id& id_of = {}) {
    if (first.empty() || std::ranges::equal(all, first, {}, id_of)) return all;
    if (auto ordered = from_few_runs(all, first, id_of)) return std::move(*ordered);
    std::unordered_map<Entity, std::size_t> ranks;
    for (const Entity entity : first) ranks.emplace(entity, ranks.size());
    std::ranges::stable_sort(all, {}, [&](const T& one) {
        const auto found = ranks.find(std::invoke(id_of, one));
        return found == ranks.end() ? SIZE_MAX : found->second;
    });
    return all;
}

inline Entities targets_of(const std::vector<Pair>& pairs) {
    Entities targets(pairs.size());
    std::ranges::transform(pairs, targets.begin(), &Pair::target);
    return targets;
}

/// What tells a table from the others, also under another schema: its aspect, and the roles and
/// names of its types.
using TableName = std::pair<std::string, std::set<std::pair<Role, std::string>>>;

template <class Types> TableName table_name(std::string_view aspect, const Types& types) {
    TableName name(std::string(aspect), {});
    for (const auto& type : types) name.second.emplace(type->role, type->name);
    return name;
}

/// The tables of a snapshot, which must outlive it.
class TablesByName {
  public:
    explicit TablesByName(const Snapshot& snapshot) {
        for (const SectionRef& section : state_of(snapshot).sections) {
            const Shape& shape = *section->shape;
            if (shape.kind != SectionKind::table) continue;
            all.emplace(table_name(shape.aspect(), shape.types), section.get());
        }
    }

    /// Null when there is none.
    [[nodiscard]] const Section* find(const TableName& name) const {
        const auto found = all.find(name);
        return found == all.end() ? nullptr : found->second;
    }
    [[nodiscard]] Entities rows(const TableName& name) const {
        return heads_of<Entity>(column_of(find(name)));
    }

    std::map<TableName, const Section*> all;
};

} // namespace stele::detail
