// Where patch and merge part from a load. This must take a value apart just as
// diff/compare_values.cpp does, since a diff lists only what this would get wrong.
#include "format/json/read.hpp"
#include "snapshot/pages/values.hpp"
#include "transform/retype/retyper.hpp"

#include <utility>

namespace stele::detail {

std::vector<Loss> Retyper::retype_lossy(const Type& from, const Type& to, Value& value) {
    Retyper retyper(Mode::lossy, nullptr);
    Conversion plan = plan_conversion(&from, to, {}, true);
    retyper.convert(plan, value);
    return std::move(retyper.losses_);
}

bool Retyper::convert_lossy(Conversion& plan, Value& value) {
    if (value.is_null()) return true;
    if (!plan.incompatible) by_kind(plan, value);
    // Parts that fit can still be too many for an array, or the same in a set.
    if (!plan.incompatible && plan.to->kind() == TypeKind::structure) return true;
    if (Packed packed; pack_value(*plan.to, value, packed)) {
        losses_.push_back({{}, std::exchange(value, {})});
    }
    return true;
}

bool Retyper::structure_lossy(Conversion& plan, Value& value) {
    std::vector<Value::Member> kept;
    for (Value::Member& member : value.edit_members()) {
        const auto step = [&] { return field_step(member.name); };
        if (const Field* field = plan.to->field(member.name)) {
            part(plan, position_of(*plan.to, *field), member.value, step);
            kept.push_back(std::move(member));
        } else if (member.value != normal(plan.from->field(member.name)->type, {})) {
            losses_.push_back({step(), std::move(member.value), true});
        }
    }
    for (const Field& field : plan.to->fields()) {
        if (plan.from->field(field.name) == nullptr) kept.push_back({field.name, {}});
    }
    value = Value::object(std::move(kept));
    return true;
}

/// Keys of two types match by how they are written.
bool Retyper::map_lossy(Conversion& plan, Value& value) {
    std::vector<Value> kept;
    for (Value& entry : value.edit_items()) {
        const auto step = [&] { return key_step(entry[0]); };
        Result<Value> key = plan.parts[0].identical
                                ? entry[0]
                                : parse_value(to_json(entry[0]), key_of(*plan.to), {});
        if (key) {
            part(plan, 1, entry[1], step);
            entry[0] = std::move(*key);
            kept.push_back(std::move(entry));
        } else {
            losses_.push_back({step(), std::move(entry[1])});
        }
    }
    value = Value::list(std::move(kept));
    return true;
}

} // namespace stele::detail
