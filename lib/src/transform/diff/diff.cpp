#include <stele/diff.hpp>

#include "snapshot/pages/values.hpp"
#include "transform/diff/compare.hpp"

#include <algorithm>
#include <array>

namespace stele {

using namespace detail;

namespace {

/// With only the fields that differ.
Change layout_resource_change(const Value& before, const Value& after) {
    Change change{.op = Op::layout,
                  .role = Role::resource,
                  .type = layout_resource,
                  .subject = Change::Subject::resource,
                  .before = Value::object({}),
                  .after = Value::object({})};
    for (const auto& [field, old] : before.members()) {
        if (old == after[field]) continue;
        change.before->set(field, old);
        change.after->set(field, after[field]);
    }
    return change;
}

void compare_resource(const State& before, const State& after, const std::string& name,
                      std::vector<Change>& out) {
    const Section* a = before.find(SectionKind::resource, name);
    const Section* b = after.find(SectionKind::resource, name);
    if (a != nullptr && b != nullptr && a->hash() == b->hash()) return;
    const Type no_fields;
    const auto value = [&](const Section* section) {
        if (section == nullptr) return Typed{no_fields, {}};
        const Type& type = section->shape->columns[0].row;
        return Typed{type, cells_of(section->columns[0].range(0).get(), type)[0]};
    };
    if (name == layout_resource && a != nullptr && b != nullptr &&
        a->shape->hash == b->shape->hash) {
        return out.push_back(layout_resource_change(read_value(value(a).type, value(a).cell),
                                                    read_value(value(b).type, value(b).cell)));
    }
    compare_values(value(a), value(b), {.role = Role::resource, .type = name}, out);
}

void compare_modules(const Modules& before, const Modules& after, std::vector<Change>& out) {
    Modules both = before;
    both.insert(after.begin(), after.end());
    for (const auto& entry : both) {
        const auto version = [&](const Modules& side) {
            const auto found = side.find(entry.first);
            return found == side.end() ? std::nullopt : std::optional<Value>(found->second);
        };
        if (version(before) == version(after)) continue;
        out.push_back({.op = Op::schema,
                       .type = entry.first,
                       .subject = Change::Subject::module,
                       .before = version(before),
                       .after = version(after)});
    }
}

/// Changes with equal keys stay in the order in which they were found.
auto sort_key(const Change& change) {
    const int group = change.op == Op::schema && !change.is_leaf() ? 0
                      : change.op == Op::layout                    ? 2
                                                                   : 1;
    return std::tuple(group, change.entity, change.role, std::string_view(change.type));
}

} // namespace

std::string_view to_string(Op op) {
    constexpr std::array<std::string_view, 10> names{
        "schema", "spawn", "despawn", "add", "remove", "set", "link", "unlink", "order", "layout"};
    return names.at(static_cast<std::size_t>(op));
}

std::string_view to_string(Change::Subject subject) {
    constexpr std::array<std::string_view, 9> names{
        "none", "targets", "sources", "rows", "free_slot", "unread", "resource", "module", "value"};
    return names.at(static_cast<std::size_t>(subject));
}

std::vector<Change> detail::changes_in(DiffWindow window, const Snapshot& before,
                                       const Snapshot& after, const DiffFilter& filter) {
    const Focus focus(filter, window);
    std::vector<Change> changes;
    if (before.schema().version() != after.schema().version()) {
        changes.push_back({.op = Op::schema,
                           .before = before.schema().version(),
                           .after = after.schema().version()});
    }
    compare_modules(before.schema().modules(), after.schema().modules(), changes);
    for (const Role role : roles) {
        join(
            before.schema().declarations(role), after.schema().declarations(role),
            [](const Declaration* type) { return std::string_view(type->name); },
            [&](const Declaration* const* a, const Declaration* const* b) {
                const std::string& name = (*(b == nullptr ? a : b))->name;
                if (!focus.has_type(name)) return;
                const bool both = a != nullptr && b != nullptr;
                // A reader's type follows that of its relation, whose change is listed.
                if (!both || (*a != *b && (role == Role::reader ? describe(**a) != describe(**b)
                                                                : **a != **b))) {
                    const auto described = [](const Declaration* const* type) {
                        return type == nullptr ? std::nullopt : std::optional(describe(**type));
                    };
                    changes.push_back({.op = Op::schema,
                                       .role = role,
                                       .type = name,
                                       .before = described(a),
                                       .after = described(b)});
                }
                if (role == Role::relation) compare_relation(before, after, name, focus, changes);
                if (role == Role::reader && focus.on_all() && focus.covers({})) {
                    compare_unread(state_of(before), state_of(after), name, changes);
                }
                if (role == Role::resource && focus.has({})) {
                    compare_resource(state_of(before), state_of(after), name, changes);
                }
            });
    }
    std::erase_if(changes, [&](const Change& change) { return !focus.covers(change.entity); });
    compare_tables(state_of(before), state_of(after), focus, changes);
    apply_filter(filter, before, after, changes);

    // A change is big, so sort their addresses.
    std::vector<Change*> order(changes.size());
    std::ranges::transform(changes, order.begin(), [](Change& change) { return &change; });
    std::ranges::stable_sort(order, {}, [](const Change* change) { return sort_key(*change); });
    std::vector<Change> sorted;
    sorted.reserve(changes.size());
    for (Change* change : order) sorted.push_back(std::move(*change));
    return sorted;
}

Diff diff(const Snapshot& before, const Snapshot& after, const DiffFilter& filter) {
    return {before, after, changes_in({}, before, after, filter)};
}

DiffStat summarize(const Diff& changes) {
    DiffStat stat;
    std::map<std::pair<Role, std::string_view>, DiffStat::TypeStat> types;
    for (const Change& change : changes) {
        const auto type = [&]() -> DiffStat::TypeStat& {
            return types
                .try_emplace({change.role, change.type},
                             DiffStat::TypeStat{change.role, change.type})
                .first->second;
        };
        switch (change.op) {
        case Op::schema: ++(change.is_leaf() ? type().changed : stat.schema); break;
        case Op::layout: ++stat.layout; break;
        case Op::spawn: ++stat.spawned; break;
        case Op::despawn: ++stat.despawned; break;
        case Op::add:
        case Op::link: ++type().added; break;
        case Op::remove:
        case Op::unlink: ++type().removed; break;
        case Op::set:
        case Op::order: ++type().changed; break;
        }
    }
    for (auto& entry : types) stat.types.push_back(std::move(entry.second));
    return stat;
}

} // namespace stele
