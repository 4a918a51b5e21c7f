#include "schema/limits.hpp"
#include "schema/suggest.hpp"
#include "snapshot/pages/row_writer.hpp"
#include "snapshot/pages/values.hpp"

#include <array>
#include <cmath>

namespace stele::detail {
namespace {

using Kind = Value::Kind;

const Value zero;
constexpr const char* too_big = "it is too big";

/// After the first fault it writes nothing more.
class Packer {
  public:
    std::optional<Fault> fault;
    std::uint64_t room = UINT64_MAX;

    bool take_room(std::uint64_t bytes) {
        if (bytes > room && !fault) fault = Fault{too_big, {}, ErrorCode::limit};
        room -= fault ? 0 : bytes;
        return !fault;
    }

    void write(RowWriter& out, std::size_t at, const Type& type, const Value& value) {
        if (fault || (value.is_null() && is_flat(type))) return;
        if (!type.is_recursive()) return by_kind(out, at, type, value);
        // The entries of a map are a level too.
        const std::size_t own = type.kind() == TypeKind::map ? 2 : 1;
        if (levels_ < own) return fail_too_deep();
        levels_ -= own;
        by_kind(out, at, type, value);
        levels_ += own;
    }

  private:
    void by_kind(RowWriter& out, std::size_t at, const Type& type, const Value& value) {
        switch (type.kind()) {
        case TypeKind::boolean:
            if (expect(value.kind() == Kind::boolean, "true or false", value)) {
                store_as(out.at(at), value.as_bool());
            }
            return;
        case TypeKind::f32:
        case TypeKind::f64: return real(out.at(at), type.kind(), value);
        case TypeKind::entity:
            if (expect(value.kind() == Kind::entity, "an entity", value)) {
                store_as(out.at(at), value.as_entity());
            }
            return;
        case TypeKind::string:
            if (value.is_null() || !expect(is_text(value), "a string", value)) return;
            if (!take_room(value.as_string().size())) return;
            return out.verbatim_list(at, value.as_string().data(), value.as_string().size(), 1);
        case TypeKind::enumeration: return enumeration(out.at(at), type, value);
        case TypeKind::structure: return structure(out, at, type, value);
        case TypeKind::optional: return optional(out, at, type, value);
        case TypeKind::variant: return variant(out, at, type, value);
        case TypeKind::list:
        case TypeKind::array:
        case TypeKind::set:
        case TypeKind::map: return elements(out, at, type, value);
        default: return integer(out.at(at), type, value);
        }
    }

    static bool is_text(const Value& value) {
        return value.kind() == Kind::string || value.kind() == Kind::name;
    }

    void fail(std::string problem) { fault = Fault{std::move(problem)}; }

    void fail_too_deep() {
        fault = Fault{"it " + too_deep_for_any_limit(), {}, ErrorCode::limit};
        too_deep_ = true;
    }

    bool expect(bool holds, std::string_view what, const Value& found) {
        if (!holds) fail(cat("expected ", what, ", found ", abbreviate(found)));
        return holds;
    }

    /// Writes a part, and adds `step()` to the path of a fault in it.
    template <class Step>
    void part(RowWriter& out, std::size_t at, const Type& type, const Value& value,
              const Step& step) {
        if (fault) return;
        write(out, at, type, value);
        if (fault && !too_deep_) fault->path.insert(0, step());
    }

    void integer(std::byte* row, const Type& type, const Value& value) {
        if (!expect(is_number(value), "an integer", value)) return;
        const Value whole = whole_number(value);
        if (whole.is_null() || !fits(whole, type.kind())) {
            return fail(cat(to_string(value), " does not fit ", to_string(type)));
        }
        const std::int64_t bits = integer_bits(whole);
        copy_bytes(row, &bits, row_size(type));
    }

    void real(std::byte* row, TypeKind kind, const Value& value) {
        if (!expect(is_number(value), "a number", value)) return;
        if (kind == TypeKind::f64) return store_as(row, value.as_double());
        constexpr double rounds_to_infinity = 0x1.ffffffp127;
        if (std::isfinite(value.as_double()) && std::abs(value.as_double()) >= rounds_to_infinity) {
            return fail(cat(to_string(value), " does not fit f32"));
        }
        store_as(row, value.as_float());
    }

    void enumeration(std::byte* row, const Type& type, const Value& value) {
        if (is_number(value)) return integer(row, type.element(), value);
        if (!expect(is_text(value), "a name or a number", value)) return;
        const Enumerator* found = type.enumerator(value.as_string());
        if (found == nullptr) {
            return fail(cat(quote(value.as_string()), " is not in ",
                            cut_short(to_string(type), 200),
                            suggest(value.as_string(), type.enumerators(), &Enumerator::name)));
        }
        copy_bytes(row, &found->value, row_size(type));
    }

    void structure(RowWriter& out, std::size_t at, const Type& type, const Value& value) {
        if (!value.is_null() && !expect(value.kind() == Kind::object, "an object", value)) return;
        const std::span<const Field> fields = type.fields();
        // Most structs are small, and there are many of them to write.
        std::array<const Value*, 16> few{};
        std::vector<const Value*> many(fields.size() > few.size() ? fields.size() : 0);
        const std::span<const Value*> given = many.empty() ? std::span<const Value*>(few) : many;
        for (const Value::Member& member :
             value.is_null() ? std::span<const Value::Member>() : value.members()) {
            const Field* field = type.field(member.name);
            if (field == nullptr) {
                return fail(cat("unknown field ", quote(member.name),
                                suggest(member.name, fields, &Field::name)));
            }
            const Value*& place = given[static_cast<std::size_t>(field - fields.data())];
            if (place != nullptr) {
                return fail(cat("the field ", quote(member.name), " is given twice"));
            }
            place = &member.value;
        }
        for (std::size_t i = 0; i < fields.size(); ++i) {
            part(out, at, fields[i].type, given[i] == nullptr ? zero : *given[i],
                 [&] { return field_step(fields[i].name); });
            at += row_size(fields[i].type);
        }
    }

    void optional(RowWriter& out, std::size_t at, const Type& type, const Value& value) {
        if (value.is_null()) return;
        const Type& held = type.element();
        const bool wrapped = can_be_null(held);
        if (wrapped &&
            !expect(value.kind() == Kind::list && value.size() == 1, "null or [value]", value)) {
            return;
        }
        if (is_boxed(type) && !take_room(row_size(held))) return;
        out.held(at, type, [&](RowWriter& to, std::size_t, std::size_t row) {
            write(to, row, held, wrapped ? ListView(value)[0] : value);
        });
    }

    void variant(RowWriter& out, std::size_t at, const Type& type, const Value& value) {
        if (value.is_null()) return write(out, at + 1, type.fields()[0].type, zero);
        if (!expect(value.kind() == Kind::object && value.members().size() == 1,
                    "an object with one key", value)) {
            return;
        }
        const Value::Member& given = value.members()[0];
        const Field* held = type.field(given.name);
        if (held == nullptr) {
            return fail(cat("unknown alternative ", quote(given.name),
                            suggest(given.name, type.fields(), &Field::name)));
        }
        *out.at(at) = static_cast<std::byte>(held - type.fields().data());
        part(out, at + 1, held->type, given.value, [&] { return field_step(given.name); });
    }

    void elements(RowWriter& out, std::size_t at, const Type& type, const Value& value) {
        if (!value.is_null() && !expect(value.kind() == Kind::list, "a list", value)) return;
        if (type.kind() == TypeKind::set || type.kind() == TypeKind::map) {
            return keyed(out, at, type, value.is_null() ? std::span<const Value>() : value.items());
        }
        const ListView items = value.is_null() ? ListView() : ListView(value);
        const bool array = type.kind() == TypeKind::array;
        if (array && !value.is_null() && items.size() != type.size()) {
            return fail(cat("expected ", type.size(), " elements, found ", items.size()));
        }
        const Type& element = type.element();
        const Column* column = column_of(items, element);
        if (column != nullptr && items.size() * row_size(element) > large_value_bytes) {
            if (element.is_recursive()) check_levels(*column, element);
            if (take_room(column->weight())) out.large_list(at, *column);
            return;
        }
        if (column != nullptr && is_flat(element)) return copy_flat(out, at, type, *column);
        const auto write_one = [&](RowWriter& to, std::size_t i, std::size_t row) {
            part(to, row, element, items.empty() ? zero : items[i],
                 [&] { return cat("[", i, "]"); });
        };
        if (is_counted(type)) {
            const std::size_t count = array ? type.size() : items.size();
            if (!take_room(count * row_size(element))) return;
            if (array && items.empty()) return zeros(out, at, type, write_one);
            return out.list(at, count, element, write_one);
        }
        for (std::size_t i = 0; i < type.size(); ++i) {
            write_one(out, i, at + i * row_size(element));
        }
    }

    void check_levels(const Column& elements, const Type& element) {
        elements.each_range([&](std::uint32_t, const Range& range) {
            if (!fault && first_too_deep(element, range, levels_)) fail_too_deep();
        });
    }

    /// A list or array that is short enough to lie in its page.
    void copy_flat(RowWriter& out, std::size_t at, const Type& type, const Column& elements) {
        Bytes rows;
        elements.each_page([&](const Page& page) { append(rows, page.bytes()); });
        if (!is_counted(type)) return copy_bytes(out.at(at), rows.data(), rows.size());
        if (!take_room(rows.size())) return;
        out.verbatim_list(at, rows.data(), elements.rows(), row_size(type.element()));
    }

    /// A large array that was left out. Its full ranges are all alike, and so are all such arrays
    /// of its type, so they share their pages.
    void zeros(RowWriter& out, std::size_t at, const Type& array, WriteRow write_zero) {
        if (const auto made = zero_arrays_.find(&array); made != zero_arrays_.end()) {
            if (take_room(made->second.cost)) out.large_list(at, made->second.elements);
            return;
        }
        const std::uint64_t room_before = room;
        RangeRef full;
        std::uint64_t cost = 0;
        const auto make = [&](std::size_t index, const RangeRef&) -> RangeRef {
            const std::size_t rows = rows_in_range(array.size(), index);
            if (full != nullptr && rows == page_rows) return take_room(cost) ? full : nullptr;
            cost = room;
            full = write_range(rows, array.element(), Keying::dense, nullptr, write_zero);
            cost -= room;
            return full;
        };
        const Column elements = update_column({}, ranges_for(array.size()), every_range, make);
        zero_arrays_[&array] = {elements, room_before - room};
        out.large_list(at, elements);
    }

    void keyed(RowWriter& out, std::size_t at, const Type& type, std::span<const Value> items) {
        const bool map = type.kind() == TypeKind::map;
        for (const Value& item : items) {
            if (map && !expect(item.kind() == Kind::list && item.items().size() == 2,
                               "[key, value]", item)) {
                return;
            }
        }
        if (!take_room(items.size() * row_size(type.element()))) return;
        const Type& key = key_of(type);
        const auto given_key = [&](std::size_t i) -> const Value& {
            return map ? items[i][0] : items[i];
        };
        SortedKeys keys(key, items.size(), [&](RowWriter& to, std::size_t i, std::size_t row) {
            part(to, row, key, given_key(i), [&] { return cat("[", i, "]"); });
        });
        if (fault) return;
        if (const auto twice = keys.sort()) {
            return fail(cat("the key ", abbreviate(given_key(*twice)), " is given twice"));
        }
        out.list(at, items.size(), type.element(),
                 [&](RowWriter& to, std::size_t place, std::size_t row) {
                     const std::size_t i = keys.index(place);
                     to.copy(row, key, keys.cell(i));
                     if (!map) return;
                     part(to, row + row_size(key), type.element().fields()[1].type, items[i][1],
                          [&] { return key_step(given_key(i)); });
                 });
    }

    struct ZeroArray {
        Column elements;
        /// Beyond the elements' own rows.
        std::uint64_t cost = 0;
    };
    std::map<const Type*, ZeroArray> zero_arrays_;
    /// How many more levels of recursive types there may be.
    std::size_t levels_ = Type::max_value_depth;
    /// Then the fault has no path, which would be hundreds of steps long.
    bool too_deep_ = false;
};

} // namespace

std::optional<Fault> pack_value(const Type& type, const Value& value, Packed& out,
                                std::uint64_t* room) {
    Packer packer;
    if (room != nullptr) packer.room = *room;
    if (!packer.take_room(type.is_tag() ? 0 : row_size(type))) return packer.fault;
    const std::size_t large = out.large.size();
    RowWriter writer(out);
    const std::size_t at = writer.append(row_size(type));
    packer.write(writer, at, type, value);
    if (room != nullptr && !packer.fault) *room = packer.room;
    if (packer.fault) {
        out.bytes.resize(at);
        out.large.resize(large);
    }
    return packer.fault;
}

bool ran_out_of_room(const Fault& fault) { return fault.problem == too_big; }

RangeRef pack_range(const Type& element, std::span<const Value> items, std::uint64_t& room) {
    Packer packer;
    packer.room = room;
    if (!packer.take_room(items.size() * row_size(element))) return nullptr;
    const auto write_one = [&](RowWriter& out, std::size_t i, std::size_t at) {
        packer.write(out, at, element, items[i]);
    };
    RangeRef range = write_range(items.size(), element, Keying::dense, nullptr, write_one);
    room = packer.room;
    return packer.fault ? nullptr : range;
}

} // namespace stele::detail
