// The tests that look at every part of a value.
#include "schema/recursion.hpp"
#include "transform/condition/unicode.hpp"
#include "transform/condition/value_test.hpp"

#include <algorithm>
#include <map>

namespace stele::detail::conditions {
namespace {

CellTest enum_name_test(const Type& type, const std::string& text) {
    std::set<std::int64_t> values;
    for (const Enumerator& one : type.enumerators()) {
        // A value with two names is shown by the first.
        if (caseless(one.name).find(text) != text.npos && type.enumerator_of(one.value) == &one) {
            values.insert(one.value);
        }
    }
    if (values.empty()) return {};
    return [values = std::move(values), width = type.element().kind()](Cell cell) {
        return values.contains(load_integer(width, cell.row));
    };
}

CellTest fields_text_test(const Type& type, const std::string& text) {
    std::vector<CellTest> tests;
    for (const Field& field : type.fields()) tests.push_back(text_test(field.type, text));
    if (std::ranges::none_of(tests, &CellTest::operator bool)) return {};
    if (type.kind() == TypeKind::variant) {
        return [tests = std::move(tests)](Cell cell) {
            const CellTest& test = tests[load_as<std::uint8_t>(cell.row)];
            return test && test({cell.row + 1, cell.tail});
        };
    }
    return [&type, tests = std::move(tests)](Cell cell) {
        for (std::size_t i = 0; i < tests.size(); ++i) {
            if (tests[i] && tests[i](cell)) return true;
            cell = next_field(type.fields()[i].type, cell);
        }
        return false;
    };
}

CellTest elements_text_test(const Type& type, const std::string& text) {
    CellTest test = text_test(type.element(), text);
    if (!test) return {};
    if (type.kind() == TypeKind::optional) {
        return [&type, test = std::move(test)](Cell cell) {
            return held_type(type, cell.row) != nullptr && test({cell.row + 1, cell.tail});
        };
    }
    return [&type, test = std::move(test)](Cell cell) {
        bool found = false;
        each_run(type, cell.row, cell.tail,
                 [&](const std::byte* rows, std::size_t count, Tail& tail) {
                     for (Cell item{rows, tail}; count-- > 0 && !found;) {
                         found = test(item);
                         item = next_field(type.element(), item);
                     }
                 });
        return found;
    };
}

/// It follows the value, and has a test ready for each part that is not recursive.
class RecursiveTextTest {
  public:
    RecursiveTextTest(const Type& type, const std::string& text) {
        const auto add = [&](const Type& inner) {
            if (inner.is_recursive()) return;
            if (CellTest test = text_test(inner, text)) tests_[&inner] = std::move(test);
        };
        for (const Type* part : recursive_parts(type)) {
            for (const Field& field : part->fields()) add(field.type);
        }
    }

    [[nodiscard]] bool can_pass() const { return !tests_.empty(); }

    bool operator()(const Type& type, Cell cell) const {
        if (type.is_recursive()) return any_part(type, cell, *this);
        const auto found = tests_.find(&type);
        return found != tests_.end() && found->second(cell);
    }

  private:
    std::map<const Type*, CellTest> tests_;
};

} // namespace

std::string string_at(const Type& type, Cell cell) {
    std::string text;
    each_run(type, cell.row, cell.tail, [&](const std::byte* bytes, std::size_t count, Tail&) {
        text += text_of({bytes, count});
    });
    return text;
}

CellTest text_test(const Type& type, const std::string& text) {
    if (type.is_recursive()) {
        RecursiveTextTest test(type, text);
        if (!test.can_pass()) return {};
        return [&type, test = std::move(test)](Cell cell) { return test(type, cell); };
    }
    switch (type.kind()) {
    case TypeKind::string:
        return [&type, text](Cell cell) {
            return caseless(string_at(type, cell)).find(text) != text.npos;
        };
    case TypeKind::enumeration: return enum_name_test(type, text);
    case TypeKind::structure:
    case TypeKind::variant: return fields_text_test(type, text);
    default: return is_scalar(type.kind()) ? CellTest() : elements_text_test(type, text);
    }
}

CellTest handle_test(const Type& type, IdPattern id) {
    if (!holds_entities(type)) return {};
    return [&type, id](Cell cell) {
        bool found = false;
        SeenRanges seen;
        const auto look = [&](Entity handle) { found = found || id.matches(handle); };
        each_entity(type, cell.row, cell.tail, look, &seen);
        return found;
    };
}

} // namespace stele::detail::conditions
