#include "format/delta/number_field.hpp"

#include <algorithm>
#include <bit>

namespace stele::detail {

void list_numbers(const Type& type, NumberField at, std::vector<NumberField>& fields) {
    const auto words = [&](std::size_t size, std::size_t widest) {
        while (size != 0) {
            const std::size_t width = std::bit_floor(std::min(size, widest));
            at.kind = static_cast<NumberKind>(std::countr_zero(width));
            fields.push_back(at);
            at.offset += width;
            size -= width;
        }
    };
    const auto part = [&](const Type& inner) {
        list_numbers(inner, at, fields);
        at.offset += row_size(inner);
    };
    const TypeKind kind = type.kind();
    if (kind == TypeKind::f32 || kind == TypeKind::f64) {
        fields.push_back(
            {at.column, at.offset, kind == TypeKind::f32 ? NumberKind::f32 : NumberKind::f64});
    } else if (kind == TypeKind::structure && !type.is_tag()) {
        for (const Field& field : type.fields()) part(field.type);
    } else if (kind == TypeKind::array && !is_counted(type)) {
        for (std::size_t i = 0; i < type.size(); ++i) part(type.element());
    } else if (kind == TypeKind::optional && !is_boxed(type)) {
        words(1, 1);
        part(type.element());
    } else if (kind == TypeKind::variant) {
        words(1, 1);
        words(row_size(type) - 1, 4);
    } else {
        words(row_size(type), kind == TypeKind::entity ? 4 : 8);
    }
}

void load_numbers(Numbers& out, const Page& rows, const NumberField& field,
                  std::span<const std::uint32_t> picked) {
    out.resize(picked.empty() ? rows.rows : picked.size());
    with_width(field.kind, [&, stride = std::size_t{rows.stride}]<class Bits>(Bits) {
        const std::byte* const first = rows.data.get() + field.offset;
        std::size_t at = 0;
        if (picked.empty()) {
            for (std::uint64_t& number : out) number = load_as<Bits>(first + stride * at++);
        }
        for (const std::size_t row : picked) out[at++] = load_as<Bits>(first + stride * row);
    });
}

void store_numbers(const Numbers& numbers, Page& rows, const NumberField& field) {
    with_width(field.kind, [&, stride = std::size_t{rows.stride}]<class Bits>(Bits) {
        std::byte* const first = rows.data.get() + field.offset;
        std::size_t at = 0;
        for (const std::uint64_t number : numbers) {
            store_as(first + stride * at++, static_cast<Bits>(number));
        }
    });
}

} // namespace stele::detail
