// Gives a value the fields and array elements that a strict pass found lacking.
#include "snapshot/pages/values.hpp"
#include "transform/retype/retyper.hpp"

#include <utility>

namespace stele::detail {
namespace {

/// Null is written as the zero of any type.
struct ZeroObject final : DefaultObject {
    [[nodiscard]] Value value() const override { return {}; }
    void open(Use use) const override { use(*this); }
    void part(std::size_t, Use use) const override { use(*this); }
};

Value spelled_out(const Type& type, Value value) {
    return value.is_null() ? *normal(type, {}) : std::move(value);
}

Value& part_at(const Type& type, Value& value, std::size_t position) {
    if (!type.fields().empty()) return value[type.fields()[position].name];
    if (type.kind() == TypeKind::map) return value[position / 2][position % 2];
    return is_sequence(type) || can_be_null(type.element()) ? value[position] : value;
}

} // namespace

void Retyper::fill_defaults(Value& value) {
    const Gap gap = std::exchange(gap_, {});
    const auto use = [&](const DefaultObject& object) {
        if (!value.is_null()) return fill(gap, value, object);
        value = spelled_out(*root_.to, object.value());
    };
    if (load_->storable == nullptr || root_.to->is_tag()) return use(ZeroObject());
    load_->defaults(*load_->storable, use);
}

void Retyper::fill(const Gap& gap, Value& value, const DefaultObject& object) {
    const Type& type = *gap.plan->to;
    const bool short_array = type.kind() == TypeKind::array && value.size() < type.size();
    const Value whole_array = short_array ? spelled_out(type, object.value()) : Value();
    object.open([&](const DefaultObject& opened) {
        for (const Gap& inner : gap.parts) {
            opened.part(type.kind() == TypeKind::map ? inner.position % 2 : inner.position,
                        [&](const DefaultObject& own) {
                            fill(inner, part_at(type, value, inner.position), own);
                        });
        }
        if (type.kind() == TypeKind::structure) add_fields(*gap.plan, value, opened);
        if (gap.deferred) value = filled_list(*gap.plan, value, opened);
    });
    if (!short_array) return;
    ListBuilder items(type.element());
    items.append(ListView(value));
    items.append(ListView(whole_array).part(value.size()));
    value = items.finish();
}

void Retyper::add_fields(Conversion& plan, Value& value, const DefaultObject& object) {
    const std::span<const Field> fields = plan.to->fields();
    std::vector<Value::Member>& members = value.edit_members();
    members.reserve(fields.size());
    for (std::size_t i = 0; i < fields.size(); ++i) {
        if (value.find(fields[i].name) != nullptr) continue;
        object.part(i, [&](const DefaultObject& field) {
            members.push_back({fields[i].name, field.value()});
        });
        if (std::exchange(plan.parts[i].default_noted, true)) continue;
        const Value given = spelled_out(fields[i].type, members.back().value);
        load_->notes.insert({What::defaulted, plan.parts[i].subject, "to " + abbreviate(given)});
    }
}

Value Retyper::filled_list(Conversion& plan, const Value& list, const DefaultObject& object) {
    ListBuilder items(plan.to->element());
    for (Value item : ListView(list)) {
        convert(plan.parts[0], item);
        if (const Gap gap = std::exchange(gap_, {}); gap.plan != nullptr) {
            object.part(items.size(), [&](const DefaultObject& own) { fill(gap, item, own); });
        }
        items.push(std::move(item));
    }
    return items.finish();
}

} // namespace stele::detail
