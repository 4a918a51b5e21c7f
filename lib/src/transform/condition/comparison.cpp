// Comparisons such as `Health.hp<10`, which go by the type that the schema gives the field.
#include "snapshot/pages/values.hpp"
#include "transform/condition/names.hpp"
#include "transform/condition/value_test.hpp"

#include <algorithm>

namespace stele::detail::conditions {
namespace {

/// The right-hand side of a comparison, and what messages call its left.
struct Wanted {
    Operator op;
    const Word& value;
    std::string label;
    /// How many levels of recursive types the path has gone through.
    std::size_t levels = 0;

    [[nodiscard]] bool is_null() const { return !value.quoted && folded(value.text) == "null"; }
    [[nodiscard]] Wanted within(std::string_view step) const {
        return {op, value, label + printable(step), levels};
    }
    /// An error if the operator asks for an order, which `what` does not have.
    [[nodiscard]] Result<void> unordered(std::string_view what) const {
        if (op == Operator::equal || op == Operator::unequal) return {};
        return invalid(what, " has no order; use = or !=");
    }
    /// The test for `=` or `!=`, from that for `=`.
    template <class IsSame> [[nodiscard]] ValueTest sameness(IsSame is_same) const {
        return {
            [is_same, same = op == Operator::equal](Cell cell) { return is_same(cell) == same; }};
    }
};

Result<ValueTest> test_along(const Type& type, std::span<const Word> steps, const Wanted& outer);

Result<ValueTest> number_comparison(TypeKind kind, const Wanted& wanted) {
    const std::optional<std::string> number = number_in(wanted.value.text);
    if (!number) {
        return invalid(wanted.label, " is a number, and ", quote(wanted.value.text), " is not");
    }
    if (*number == "nan") STELE_TRY(wanted.unordered("nan"));
    const NumberTest test(kind, wanted.op, *number);
    return ValueTest{[test](Cell cell) { return test(cell.row); }, test};
}

/// Names go by their order in the schema, and numbers by their value.
Result<ValueTest> enum_comparison(const Type& type, const Wanted& wanted) {
    const TypeKind width = type.element().kind();
    const Result<std::size_t> named = position_of(
        wanted.value.text, type.enumerators(), &Enumerator::name, wanted.label + " has no value");
    if (!named) {
        return number_in(wanted.value.text) ? number_comparison(width, wanted) : named.error();
    }
    const Enumerator* pivot = type.enumerator_of(type.enumerators()[*named].value);
    return ValueTest{[type, width, pivot, op = wanted.op](Cell cell) {
        const Enumerator* held = type.enumerator_of(load_integer(width, cell.row));
        return passes(op, held == nullptr ? std::partial_ordering::unordered : held <=> pivot);
    }};
}

Result<ValueTest> handle_comparison(const Wanted& wanted) {
    STELE_TRY(wanted.unordered(wanted.label));
    if (wanted.is_null()) {
        return wanted.sameness([](Cell cell) { return !load_as<Entity>(cell.row); });
    }
    const std::optional<IdPattern> id = IdPattern::parse(wanted.value.text);
    if (!id) {
        return invalid(wanted.label, " is a handle, and ", quote(wanted.value.text), " is not");
    }
    return ValueTest{[id = *id, same = wanted.op == Operator::equal](Cell cell) {
        const auto handle = load_as<Entity>(cell.row);
        return handle && id.matches(handle) == same;
    }};
}

Result<ValueTest> alternative_comparison(const Type& type, const Wanted& wanted) {
    STELE_TRY(wanted.unordered(wanted.label));
    STELE_LET(const std::size_t which, position_of(wanted.value.text, type.fields(), &Field::name,
                                                   wanted.label + " has no alternative"));
    return wanted.sameness([which](Cell cell) { return load_as<std::uint8_t>(cell.row) == which; });
}

/// At the end of the path.
Result<ValueTest> whole_comparison(const Type& type, const Wanted& wanted) {
    switch (type.kind()) {
    case TypeKind::boolean: return enum_comparison(Type::enumeration({"false", "true"}), wanted);
    case TypeKind::enumeration: return enum_comparison(type, wanted);
    case TypeKind::entity: return handle_comparison(wanted);
    case TypeKind::variant: return alternative_comparison(type, wanted);
    case TypeKind::string:
        return ValueTest{[&type, text = normalized(wanted.value.text), op = wanted.op](Cell cell) {
            return passes(op, normalized(string_at(type, cell)) <=> text);
        }};
    default:
        if (is_scalar(type.kind())) return number_comparison(type.kind(), wanted);
        if (type.is_tag()) return invalid(wanted.label, " has no fields to compare");
        return invalid(wanted.label, " has parts; compare one of them");
    }
}

Result<ValueTest> into_optional(const Type& type, std::span<const Word> steps,
                                const Wanted& wanted) {
    if (steps.empty() && wanted.is_null()) {
        STELE_TRY(wanted.unordered("null"));
        return wanted.sameness([&type](Cell cell) {
            const Type* held = held_type(type, cell.row);
            return held == nullptr ||
                   (held->kind() == TypeKind::entity && !load_as<Entity>(cell.row + 1));
        });
    }
    STELE_LET(ValueTest inner, test_along(type.element(), steps, wanted));
    return ValueTest{[&type, test = std::move(inner.passes)](Cell cell) {
        return held_type(type, cell.row) != nullptr && test(held_cell(type, cell));
    }};
}

Result<ValueTest> into_field(const Type& type, std::span<const Word> steps, const Wanted& wanted) {
    STELE_LET(const std::size_t which, position_of(steps[0].text, type.fields(), &Field::name,
                                                   wanted.label + " has no field"));
    const Field& field = type.fields()[which];
    STELE_LET(ValueTest inner,
              test_along(field.type, steps.subspan(1), wanted.within("." + field.name)));
    if (type.kind() == TypeKind::variant) {
        return ValueTest{[which, test = std::move(inner.passes)](Cell cell) {
            return load_as<std::uint8_t>(cell.row) == which && test({cell.row + 1, cell.tail});
        }};
    }
    const std::span<const Field> before = type.fields().first(which);
    for (const Field& other : before) inner.offset += row_size(other.type);
    inner.passes = [before, test = std::move(inner.passes)](Cell cell) {
        for (const Field& other : before) cell = next_field(other.type, cell);
        return test(cell);
    };
    return inner;
}

/// It reads no range of a large list but the one that holds the element.
Cell element_at(const Type& type, Cell cell, std::size_t index) {
    const Type& element = type.element();
    if (is_large(type, cell.row)) {
        const Range& range = *cell.tail.large->range(index / page_rows);
        return is_flat(element) ? flat_cell(range, index % page_rows)
                                : cells_of(&range, element)[index % page_rows];
    }
    if (!is_flat(element)) return elements_of(type, cell)[index];
    return {(is_counted(type) ? cell.tail.heap : cell.row) + index * row_size(element), {}};
}

Result<ValueTest> into_element(const Type& type, std::span<const Word> steps,
                               const Wanted& wanted) {
    const std::optional<std::uint32_t> index = parse_all<std::uint32_t>(steps[0].text);
    if (!index || (type.kind() == TypeKind::array && *index >= type.size())) {
        return invalid(wanted.label, " has no element ", quote(steps[0].text));
    }
    STELE_LET(ValueTest inner,
              test_along(type.element(), steps.subspan(1), wanted.within(cat("[", *index, "]"))));
    if (is_counted(type)) inner.number.reset();
    inner.offset += *index * row_size(type.element());
    inner.passes = [&type, index = *index, test = std::move(inner.passes)](Cell cell) {
        return index < count_of(type, cell.row) && test(element_at(type, cell, index));
    };
    return inner;
}

std::string without_spaces_between_tokens(std::string_view json) {
    std::string out;
    bool in_string = false;
    for (std::size_t i = 0; i < json.size(); ++i) {
        if (json[i] == '"') in_string = !in_string;
        if (in_string || json[i] != ' ') out += json[i];
        if (json[i] == '\\' && i + 1 < json.size()) out += json[++i];
    }
    return out;
}

/// A key that has parts is written as JSON, as in a diff.
Result<ValueTest> key_test(const Type& type, const Word& key, const std::string& label) {
    if (key.quoted || (key.text[0] != '[' && key.text[0] != '{')) {
        return test_along(type, {}, {Operator::equal, key, "a key of " + label});
    }
    return ValueTest{[&type, json = without_spaces_between_tokens(key.text)](Cell cell) {
        return without_spaces_between_tokens(to_json(read_value(type, cell))) == json;
    }};
}

Result<ValueTest> into_map(const Type& type, std::span<const Word> steps, const Wanted& wanted) {
    STELE_LET(ValueTest key, key_test(key_of(type), steps[0], wanted.label));
    STELE_LET(ValueTest inner, test_along(type.element().fields()[1].type, steps.subspan(1),
                                          wanted.within(cat("[", steps[0].text, "]"))));
    return ValueTest{
        [&type, is_key = std::move(key.passes), test = std::move(inner.passes)](Cell cell) {
            return std::ranges::any_of(elements_of(type, cell), [&](Cell entry) {
                return is_key(entry) && test(next_field(key_of(type), entry));
            });
        }};
}

Result<ValueTest> test_along(const Type& type, std::span<const Word> steps, const Wanted& outer) {
    Wanted wanted = outer;
    if (type.is_recursive() && ++wanted.levels > Type::max_value_depth) {
        return invalid("the path ", cut_short(wanted.label, 60), " goes deeper than any value can");
    }
    if (type.kind() == TypeKind::optional) return into_optional(type, steps, wanted);
    if (steps.empty()) return whole_comparison(type, wanted);
    if (type.kind() == TypeKind::map) return into_map(type, steps, wanted);
    return is_sequence(type) ? into_element(type, steps, wanted) : into_field(type, steps, wanted);
}

} // namespace

Result<ValueTest> comparison_test(const Declaration& type, const Syntax& syntax) {
    return test_along(type.type, std::span(syntax.path).subspan(1),
                      {syntax.op, syntax.word, type.name});
}

} // namespace stele::detail::conditions
