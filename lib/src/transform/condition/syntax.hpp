// A condition as it was written, before its names are looked up.
//
// viewer/syntax.js reads the same language, and tests/viewer/conditions.txt holds the cases that
// both must pass. docs/conditions.md has the rules.
#pragma once

#include <stele/schema.hpp>

namespace stele::detail::conditions {

enum class Operator : std::uint8_t { equal, unequal, less, at_most, greater, at_least };

/// Text without its quotes.
struct Word {
    std::string text;
    /// Whether any of it was in quotes.
    bool quoted = false;
};

struct Syntax {
    enum class Kind : std::uint8_t {
        all,
        any,
        negation,
        /// Text, an id or an index.
        word,
        has,
        /// `id:12v0`
        id,
        comparison,
        /// `Relation->operand`
        to_target,
        /// `Relation<-operand`
        from_source,
    };

    Kind kind = Kind::word;
    std::vector<Syntax> operands{};
    /// Of a comparison, it is the value; of an arrow, the relation.
    Word word{};
    /// Of a comparison: the name of a type, and then the steps into it.
    std::vector<Word> path{};
    /// From a prefix such as `resource:`.
    std::optional<Role> role{};
    Operator op = Operator::equal;
};

/// `12v0`, or `12` or `12v` for any generation.
struct IdPattern {
    std::uint32_t index = 0;
    std::optional<std::uint32_t> generation{};

    static std::optional<IdPattern> parse(std::string_view text);
    [[nodiscard]] bool matches(Entity entity) const {
        return entity.index() == index && (!generation || entity.generation() == *generation);
    }
};

Result<Syntax> parse_syntax(std::string_view text);

} // namespace stele::detail::conditions
