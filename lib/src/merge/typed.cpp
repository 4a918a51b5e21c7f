#include "merge/typed.hpp"

#include "codec/json_read.hpp"
#include "snapshot/values.hpp"

namespace stele::detail {

Result<Value> typed(const Type& type, const Value& value, std::string_view name, Entity owner) {
    Result<Value> read = parse_value(to_json(value), type, name, owner);
    STELE_TRY(read);
    Packed packed;
    if (const auto fault = pack_value(type, *read, packed)) return fault->error(name, owner);
    return read;
}

std::optional<Value> normal(const Type& type, const Value& value) {
    Packed packed;
    if (pack_value(type, value, packed)) return std::nullopt;
    return read_value(type, packed.cell(type));
}

bool same_as(const Type& type, const Value& a, const Value& b) {
    Packed first;
    Packed second;
    return !pack_value(type, a, first) && !pack_value(type, b, second) &&
           same_value(type, first.cell(type), second.cell(type));
}

} // namespace stele::detail
