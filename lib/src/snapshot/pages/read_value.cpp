#include "snapshot/pages/values.hpp"

namespace stele::detail {
namespace {

Value read(const Type& type, const std::byte* row, Tail& tail);

Value read_enum(const Type& type, const std::byte* row) {
    const TypeKind width = type.element().kind();
    const std::int64_t bits = load_integer(width, row);
    const Enumerator* found = type.enumerator_of(bits);
    return found == nullptr ? integer_value(bits, width) : Value::name(found->name);
}

Value read_struct(const Type& type, const std::byte* row, Tail& tail) {
    std::vector<Value::Member> members;
    members.reserve(type.fields().size());
    for (const Field& field : type.fields()) {
        members.push_back({field.name, read(field.type, row, tail)});
        row += row_size(field.type);
    }
    return Value::object(std::move(members));
}

Value read_entry(const Type& entry, const std::byte* row, Tail& tail) {
    const auto fields = entry.fields();
    std::vector<Value> both;
    both.push_back(read(fields[0].type, row, tail));
    both.push_back(read(fields[1].type, row + row_size(fields[0].type), tail));
    return Value::list(std::move(both));
}

/// Flat elements that lie in their page, which may be a borrowed one, as a column of their own.
Column copy_rows(const Type& type, const std::byte* row, Tail& tail) {
    const std::size_t stride = row_size(type.element());
    Column column;
    each_run(type, row, tail, [&](const std::byte* rows, std::size_t count, Tail&) {
        column = verbatim_column(rows, count, stride, {});
    });
    return column;
}

Value read_list(const Type& type, const std::byte* row, Tail& tail) {
    const Type& element = type.element();
    if (type.kind() == TypeKind::list || type.kind() == TypeKind::array) {
        if (is_large(type, row)) return column_list(element, *tail.large++);
        if (is_flat(element) && count_of(type, row) * row_size(element) >= packed_list_bytes) {
            return column_list(element, copy_rows(type, row, tail));
        }
    }
    const auto read_one = type.kind() == TypeKind::map ? read_entry : read;
    std::vector<Value> items;
    items.reserve(count_of(type, row));
    each_run(type, row, tail, [&](const std::byte* rows, std::size_t count, Tail& rest) {
        for (std::size_t i = 0; i < count; ++i) {
            items.push_back(read_one(element, rows + i * row_size(element), rest));
        }
    });
    return Value::list(std::move(items));
}

Value read(const Type& type, const std::byte* row, Tail& tail) {
    const TypeKind kind = type.kind();
    if (is_integer(kind)) return integer_value(load_integer(kind, row), kind);
    switch (kind) {
    case TypeKind::boolean: return *row != std::byte{0};
    case TypeKind::f32: return load_as<float>(row);
    case TypeKind::f64: return load_as<double>(row);
    case TypeKind::entity: return load_as<Entity>(row);
    case TypeKind::enumeration: return read_enum(type, row);
    case TypeKind::structure: return read_struct(type, row, tail);
    case TypeKind::string: {
        std::string text;
        each_run(type, row, tail, [&](const std::byte* bytes, std::size_t count, Tail&) {
            text += text_of({bytes, count});
        });
        return text;
    }
    case TypeKind::optional: {
        const Type* held = held_type(type, row);
        if (held == nullptr) return {};
        Value value;
        if (is_boxed(type)) {
            each_run(type, row, tail, [&](const std::byte* at, std::size_t, Tail& rest) {
                value = read(*held, at, rest);
            });
        } else {
            value = read(*held, row + 1, tail);
        }
        return can_be_null(*held) ? Value::list({std::move(value)}) : std::move(value);
    }
    case TypeKind::variant: {
        const Field& held = type.fields()[load_as<std::uint8_t>(row)];
        return Value::object({{held.name, read(held.type, row + 1, tail)}});
    }
    default: return read_list(type, row, tail);
    }
}

} // namespace

Value read_value(const Type& type, Cell cell) { return read(type, cell.row, cell.tail); }

} // namespace stele::detail
