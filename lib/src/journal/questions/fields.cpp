#include "journal/questions/fields.hpp"

#include "schema/field_path.hpp"
#include "schema/layout.hpp"
#include "transform/diff/compare.hpp"

namespace stele::detail {
namespace {

/// The whole component, payload or resource that holds a field.
std::optional<Value> holder_in(const Snapshot& world, Entity entity, const BlamedField& field) {
    if (world.schema().find(field.role, field.type) == nullptr) return std::nullopt;
    if (field.role == Role::resource) return world.resource(field.type);
    if (field.role == Role::component) return world.get(entity, field.type);
    for (Pair& pair : world.pairs(field.type, entity)) {
        if (pair.target == field.target) return std::move(pair.payload);
    }
    return std::nullopt;
}

std::optional<Value> part_of(std::optional<Value> holder, const Schema& schema,
                             const BlamedField& field) {
    if (!holder || field.field.empty()) return holder;
    const Type& type = schema.find(field.role, field.type)->type;
    const auto parsed = parse_path(type, field.field);
    const auto* steps = std::get_if<std::vector<PathStep>>(&parsed);
    return steps == nullptr ? std::nullopt : value_at(type, std::move(*holder), *steps);
}

/// The steps to each part of a struct that is no struct with fields itself.
void list_leaves(const Type& type, const std::string& steps, std::vector<std::string>& out) {
    if (type.kind() != TypeKind::structure || type.fields().empty()) return out.push_back(steps);
    for (const Field& field : type.fields()) {
        list_leaves(field.type, steps + field_step(field.name), out);
    }
}

/// The steps that `name` takes within a type, as a diff writes them. Nothing if it has no such.
std::optional<std::string> steps_within(const Declaration& type, std::string_view name) {
    const std::optional<std::string_view> rest = steps_after(name, type.name);
    if (!rest) return std::nullopt;
    std::string steps;
    if (rest->empty()) return steps;
    const auto parsed = parse_path(type.type, rest->substr(rest->starts_with('.') ? 1 : 0));
    if (std::holds_alternative<Fault>(parsed)) return std::nullopt;
    for (const PathStep& step : std::get<0>(parsed)) {
        const std::span<const Field> fields = step.container->fields();
        steps += !fields.empty()                ? field_step(fields[step.index].name)
                 : is_sequence(*step.container) ? cat("[", step.index, "]")
                                                : step.text;
    }
    return steps;
}

/// The paths of a type's fields that `only` chooses, in the order of the type.
std::vector<std::string> chosen_paths(const Declaration& type, std::span<const std::string> only) {
    std::vector<std::string> wanted(only.empty() ? 1 : 0);
    for (const std::string& name : only) {
        if (auto steps = steps_within(type, name)) wanted.push_back(std::move(*steps));
    }
    std::vector<std::string> leaves;
    list_leaves(type.type, "", leaves);
    std::vector<std::string> paths;
    for (const std::string& leaf : leaves) {
        const std::size_t first = paths.size();
        for (const std::string& steps : wanted) {
            if (!steps_after(leaf, steps) && !steps_after(steps, leaf)) continue;
            const std::string& longer = leaf.size() > steps.size() ? leaf : steps;
            std::string path = longer.substr(longer.starts_with('.') ? 1 : 0);
            const auto own = std::span(paths).subspan(first);
            if (std::ranges::find(own, path) == own.end()) paths.push_back(std::move(path));
        }
    }
    return paths;
}

void add_fields(const Snapshot& world, Entity entity, const Declaration& type,
                std::span<const std::string> only, std::vector<BlamedField>& out) {
    const std::vector<std::string> paths = chosen_paths(type, only);
    const auto add = [&](Entity target, const std::optional<Value>& holder) {
        for (const std::string& path : paths) {
            BlamedField& field = out.emplace_back(BlamedField{type.role, type.name, target, path});
            field.value = part_of(holder, world.schema(), field);
        }
    };
    if (paths.empty()) return;
    if (type.role != Role::relation) {
        const std::optional<Value> holder = holder_in(world, entity, {type.role, type.name});
        if (holder || !only.empty()) add({}, holder);
        return;
    }
    std::vector<Pair> pairs = world.pairs(type.name, entity);
    std::ranges::sort(pairs, {}, &Pair::target);
    for (const Pair& pair : pairs) add(pair.target, pair.payload);
    if (pairs.empty() && !only.empty()) add({}, std::nullopt);
}

/// It reads the field from both worlds, which costs their indexes.
Change looked_up(const BlamedField& field, Entity entity, const Diff& changes) {
    const Snapshot& old_world = changes.before();
    const Snapshot& world = changes.after();
    std::optional<Value> before = holder_in(old_world, entity, field);
    std::optional<Value> after = holder_in(world, entity, field);
    const bool pair = field.role == Role::relation;
    Change change{.target = field.target};
    if (entity && !before) {
        change.op = !old_world.alive(entity) ? Op::spawn : pair ? Op::link : Op::add;
    } else if (entity && !after) {
        change.op = !world.alive(entity) ? Op::despawn : pair ? Op::unlink : Op::remove;
    }
    change.before = part_of(std::move(before), old_world.schema(), field);
    change.after = part_of(std::move(after), world.schema(), field);
    return change;
}

} // namespace

std::vector<BlamedField> fields_to_blame(const Snapshot& world, Entity entity,
                                         std::span<const std::string> only) {
    if (entity && !world.alive(entity)) return {BlamedField()};
    std::vector<BlamedField> fields;
    for (const Role role : {Role::component, Role::relation, Role::resource}) {
        if ((role == Role::resource) == static_cast<bool>(entity)) continue;
        for (const Declaration* type : world.schema().declarations(role)) {
            add_fields(world, entity, *type, only, fields);
        }
    }
    return fields;
}

std::optional<Change> change_to(const BlamedField& field, Entity entity, const Diff& changes) {
    const std::string steps = join_path("", field.field);
    for (const Change& change : changes) {
        if (change.type != field.type || change.role != field.role || change.op >= Op::order ||
            (field.target && change.target != field.target)) {
            continue;
        }
        if (field.type.empty() || (change.is_leaf() && change.field == field.field)) return change;
        const std::string changed = join_path("", change.field);
        if (!steps_after(changed, steps) && !steps_after(steps, changed)) continue;
        Change found =
            looked_up({field.role, field.type, change.target, field.field}, entity, changes);
        if (found.before != found.after) return found;
    }
    // A diff does not list a field that comes as zero.
    const Schema& schema = changes.after().schema();
    if (field.type.empty() || &schema == &changes.before().schema()) return std::nullopt;
    Change found = looked_up(field, entity, changes);
    if (found.before.has_value() == found.after.has_value()) return std::nullopt;
    found.op = Op::schema;
    return found;
}

} // namespace stele::detail
