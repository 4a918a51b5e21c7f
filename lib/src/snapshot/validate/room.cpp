#include "snapshot/validate/room.hpp"

#include "snapshot/pages/values.hpp"

#include <algorithm>
#include <set>

namespace stele::detail {

Result<void> Room::take(const Type& type, const Value& value) {
    if (type.is_tag() || (take_bytes(1, row_size(type)) && take_tails(type, value))) return {};
    return too_many_bytes(limits_);
}

bool Room::take_bytes(std::uint64_t count, std::uint64_t each) {
    if (each != 0 && count > left_ / each) return false;
    left_ -= count * each;
    return true;
}

bool Room::take_tails(const Type& type, const Value& value) {
    if (is_flat(type) || type.kind() == TypeKind::string) return true;
    if (type.kind() == TypeKind::optional) {
        const bool wrapped =
            can_be_null(type.element()) && value.kind() == Value::Kind::list && value.size() == 1;
        return value.is_null() ||
               (take_bytes(is_boxed(type) ? 1 : 0, row_size(type.element())) &&
                take_tails(type.element(), wrapped ? ListView(value)[0] : value));
    }
    if (has_element(type.kind())) return take_elements(type, value);
    std::set<const Field*> given;
    if (value.kind() == Value::Kind::object) {
        for (const Value::Member& member : value.members()) {
            const Field* field = type.field(member.name);
            if (field == nullptr || is_flat(field->type)) continue;
            if (!take_tails(field->type, member.value)) return false;
            given.insert(field);
        }
    }
    if (type.kind() == TypeKind::variant) {
        return !value.is_null() || take_tails(type.fields()[0].type, {});
    }
    return std::ranges::all_of(type.fields(), [&](const Field& field) {
        return given.contains(&field) || take_tails(field.type, {});
    });
}

bool Room::take_elements(const Type& type, const Value& value) {
    const Type& element = type.element();
    const std::size_t row = is_counted(type) ? row_size(element) : 0;
    if (value.kind() != Value::Kind::list) {
        if (type.kind() != TypeKind::array || type.size() == 0) return true;
        const std::uint64_t before = left_;
        return take_bytes(1, row) && take_tails(element, {}) &&
               take_bytes(type.size() - 1, before - left_);
    }
    const ListView items(value);
    // It would share the pages that it has.
    if (column_of(items, element) != nullptr) return true;
    if (!take_bytes(items.size(), row)) return false;
    return is_flat(element) || std::ranges::all_of(items, [&](const Value& item) {
               if (type.kind() != TypeKind::map) return take_tails(element, item);
               return item.kind() != Value::Kind::list || item.size() != 2 ||
                      (take_tails(key_of(type), item[0]) &&
                       take_tails(element.fields()[1].type, item[1]));
           });
}

} // namespace stele::detail
