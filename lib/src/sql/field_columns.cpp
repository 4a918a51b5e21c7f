#include "sql/field_columns.hpp"

#include "snapshot/values.hpp"

namespace stele::detail {
namespace {

using Holds = SqlColumn::Holds;

bool is_flattened(const Type& type) { return type.kind() == TypeKind::structure && !type.is_tag(); }

std::size_t count_columns(const Type& type) {
    if (!is_flattened(type)) return 1;
    std::size_t count = 0;
    for (const Field& field : type.fields()) count += count_columns(field.type);
    return count;
}

Holds holds_of(const Type& type) {
    switch ((type.kind() == TypeKind::optional ? type.element() : type).kind()) {
    case TypeKind::boolean:
    case TypeKind::i8:
    case TypeKind::i16:
    case TypeKind::i32:
    case TypeKind::i64:
    case TypeKind::u8:
    case TypeKind::u16:
    case TypeKind::u32: return Holds::integer;
    case TypeKind::u64: return Holds::u64;
    case TypeKind::f32:
    case TypeKind::f64: return Holds::real;
    case TypeKind::string:
    case TypeKind::entity:
    case TypeKind::enumeration: return Holds::text;
    default: return Holds::json;
    }
}

Value column_value(Holds holds, Value value) {
    if (value.is_null()) return value;
    if (holds == Holds::json) return to_json(value);
    // An optional handle is in a list of one.
    if (value.kind() == Value::Kind::list) return value[0];
    return value;
}

} // namespace

FieldColumns::FieldColumns(const Type& type) : overflow_(type.fields()) {
    while (!overflow_.empty() && columns_.size() + count_columns(overflow_[0].type) <= most) {
        add(overflow_[0].name, overflow_[0].type);
        overflow_ = overflow_.subspan(1);
    }
    if (!overflow_.empty()) columns_.push_back({"more", Holds::json});
}

void FieldColumns::add(const std::string& name, const Type& type) {
    if (is_flattened(type)) {
        for (const Field& field : type.fields()) add(cat(name, ".", field.name), field.type);
    } else {
        columns_.push_back({name, holds_of(type)});
        types_.push_back(&type);
    }
}

void FieldColumns::read(Cell cell, std::vector<Value>& row) const {
    const auto next = [&](const Type& type) {
        return read_value(type, std::exchange(cell, next_field(type, cell)));
    };
    for (std::size_t i = 0; i < types_.size(); ++i) {
        row.push_back(column_value(columns_[i].holds, next(*types_[i])));
    }
    if (overflow_.empty()) return;
    std::vector<Value::Member> more;
    for (const Field& field : overflow_) more.push_back({field.name, next(field.type)});
    row.emplace_back(to_json(Value::object(std::move(more))));
}

} // namespace stele::detail
