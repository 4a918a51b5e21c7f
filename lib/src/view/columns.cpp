#include "view/columns.hpp"

#include "schema/field_path.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// A longer array is a grid, whose cells seldom change in more than one entity at a time.
constexpr std::size_t longest_array_in_columns = 16;

std::optional<FieldColumns::Column> new_column(const Declaration& component,
                                               std::string_view field) {
    const auto parsed = parse_path(component.type, field);
    const auto* steps = std::get_if<std::vector<PathStep>>(&parsed);
    if (steps == nullptr) return std::nullopt;
    FieldColumns::Column column;
    column.path.emplace_back(component.name);
    const Type* type = &component.type;
    for (const PathStep& step : *steps) {
        if (type->kind() == TypeKind::structure) {
            column.path.emplace_back(type->fields()[step.index].name);
            type = &type->fields()[step.index].type;
        } else if (type->kind() == TypeKind::array && type->size() <= longest_array_in_columns) {
            column.path.emplace_back(step.index);
            type = &type->element();
        } else {
            return std::nullopt;
        }
        column.order.push_back(step.index);
    }
    if (type->kind() > TypeKind::f64 && type->kind() != TypeKind::enumeration) return std::nullopt;
    return column;
}

} // namespace

FieldColumns::Column* FieldColumns::column_for(const Change& change) {
    if (change.op != Change::Op::set || change.role != Role::component) return nullptr;
    const auto [known, is_new] = components_[change.type].try_emplace(change.field);
    if (is_new) {
        known->second = new_column(*schema_.find(Role::component, change.type), change.field);
    }
    return known->second ? &*known->second : nullptr;
}

void FieldColumns::add(Column& column, const Change& change) {
    if (!column.slots.empty()) {
        column.slots += ',';
        column.values += ',';
    }
    const std::uint32_t slot = change.entity.index();
    column.slots += std::to_string(slot - std::exchange(column.last_slot, slot));
    append_json(column.values, change.after.value_or(Value()));
}

void FieldColumns::write(std::string& out) const {
    out += '[';
    for (const auto& [component, fields] : components_) {
        std::vector<std::pair<const Column*, std::string_view>> used;
        for (const auto& [field, column] : fields) {
            if (column && !column->slots.empty()) used.emplace_back(&*column, field);
        }
        std::ranges::sort(used, {}, [](const auto& one) { return one.first->order; });
        for (const auto& [column, field] : used) {
            out += out.back() == '[' ? R"({"path":)" : R"(,{"path":)";
            append_json(out, Value::list(column->path));
            out += R"(,"field":)";
            append_json(out, field);
            out.append(R"(,"slots":[)").append(column->slots);
            out.append(R"(],"values":[)").append(column->values).append("]}");
        }
    }
    out += ']';
}

} // namespace stele::detail
