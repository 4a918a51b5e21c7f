// A recursive descent through this grammar:
//
//   any   = all {("or" | "||") all}
//   all   = unary {["and" | "&&"] unary}
//   unary = ("not" | "!") unary | "(" any ")" | name ("->" | "<-") unary | term
//   term  = "has:" word | "id:" word | path operator word | word
#include "transform/condition/syntax.hpp"

#include "base/support.hpp"
#include "base/text.hpp"
#include "transform/condition/scanner.hpp"

namespace stele::detail::conditions {
namespace {

constexpr std::size_t max_nesting = 64;
constexpr std::size_t max_terms = 1000;

Result<Operator> operator_of(std::string_view signs) {
    if (signs == "=" || signs == "==") return Operator::equal;
    if (signs == "!=") return Operator::unequal;
    if (signs == "<") return Operator::less;
    if (signs == "<=") return Operator::at_most;
    if (signs == ">") return Operator::greater;
    if (signs == ">=") return Operator::at_least;
    return invalid(quote(signs), " is not an operator; use =, !=, <, <=, > or >=");
}

/// Each of these takes what it names, and gives its spelling for messages; or else gives nothing.
std::string_view take_or(Scanner& in) {
    return in.take("||") ? "||" : in.take_keyword("or") ? "or" : "";
}
std::string_view take_and(Scanner& in) {
    return in.take("&&") ? "&&" : in.take_keyword("and") ? "and" : "";
}
std::string_view take_not(Scanner& in) {
    if (in.take_keyword("not")) return "not";
    return !in.rest().starts_with("!=") && in.take("!") ? "!" : "";
}
std::string_view take_joiner(Scanner& in) {
    const std::string_view found = take_or(in);
    return found.empty() ? take_and(in) : found;
}

Syntax joined(Syntax::Kind kind, std::vector<Syntax> operands) {
    return operands.size() == 1 ? std::move(operands[0]) : Syntax{kind, std::move(operands)};
}

class Parser {
  public:
    explicit Parser(std::string_view text) : in_(text) {}

    Result<Syntax> whole() {
        STELE_LET(Syntax syntax, any(""));
        if (!in_.rest().empty()) return unopened();
        return syntax;
    }

  private:
    static Error unopened() { return invalid("a \")\" has no \"(\" before it"); }

    /// Here and below, `after` is what came just before, for messages.
    Result<Syntax> any(std::string_view after) {
        std::vector<Syntax> operands;
        while (operands.empty() || !after.empty()) {
            STELE_LET(operands.emplace_back(), all(after));
            after = take_or(in_);
        }
        return joined(Syntax::Kind::any, std::move(operands));
    }

    Result<Syntax> all(std::string_view after) {
        std::vector<Syntax> operands;
        while (true) {
            STELE_LET(operands.emplace_back(), unary(after));
            in_.skip_spaces();
            if (Scanner ahead = in_; at_close() || !take_or(ahead).empty()) break;
            after = take_and(in_);
        }
        return joined(Syntax::Kind::all, std::move(operands));
    }

    [[nodiscard]] bool at_close() const { return in_.rest().empty() || in_.rest()[0] == ')'; }

    Result<Syntax> unary(std::string_view after) {
        in_.skip_spaces();
        if (const std::string_view joiner = take_joiner(in_); at_close() || !joiner.empty()) {
            if (!after.empty()) return invalid(quote(after), " needs a condition after it");
            if (!joiner.empty()) return invalid(quote(joiner), " needs a condition before it");
            return in_.rest().empty() ? invalid("the condition is empty") : unopened();
        }
        if (depth_ > max_nesting) {
            return invalid("the condition nests more than ", max_nesting, " deep");
        }
        ++depth_;
        Result<Syntax> syntax = nested();
        --depth_;
        return syntax;
    }

    Result<Syntax> nested() {
        if (const std::string_view spelling = take_not(in_); !spelling.empty()) {
            return around({Syntax::Kind::negation}, spelling);
        }
        if (!in_.take("(")) return term();
        STELE_LET(Syntax inner, any("("));
        if (!in_.take(")")) return invalid("a \"(\" is not closed");
        return inner;
    }

    Result<Syntax> around(Syntax outer, std::string_view spelling) {
        STELE_LET(outer.operands.emplace_back(), unary(spelling));
        return outer;
    }

    Result<Syntax> term() {
        if (++terms_ > max_terms) {
            return invalid("the condition has more than ", max_terms, " terms");
        }
        if (in_.take("has:")) return prefixed(Syntax::Kind::has, "has:");
        if (in_.take("id:")) return prefixed(Syntax::Kind::id, "id:");

        const Scanner start = in_;
        std::optional<Role> role;
        if (in_.take("resource:")) {
            role = Role::resource;
        } else if (in_.take("relation:")) {
            role = Role::relation;
        }
        if (std::optional<std::vector<Word>> path = in_.path()) {
            in_.skip_spaces();
            // With more steps, as in `Position.x<-5`, it is a comparison.
            if (path->size() == 1 && in_.take("->")) {
                return around({Syntax::Kind::to_target, {}, path->front()}, "->");
            }
            if (path->size() == 1 && in_.take("<-")) {
                return around({Syntax::Kind::from_source, {}, path->front()}, "<-");
            }
            if (const std::string_view signs = in_.take_operator(); !signs.empty()) {
                return comparison({Syntax::Kind::comparison, {}, {}, *std::move(path), role},
                                  signs);
            }
        }
        in_ = start;
        return plain_word();
    }

    Result<Syntax> prefixed(Syntax::Kind kind, std::string_view prefix) {
        STELE_LET(Word word, in_.word());
        if (kind == Syntax::Kind::id && !IdPattern::parse(word.text)) {
            return invalid(quote(prefix), " needs an id after it, such as 12v0");
        }
        if (is_missing(word)) return invalid(quote(prefix), " needs a name after it");
        return Syntax{kind, {}, std::move(word)};
    }

    Result<Syntax> comparison(Syntax syntax, std::string_view signs) {
        STELE_LET(syntax.op, operator_of(signs));
        const bool spaced = in_.skip_spaces();
        if (Scanner ahead = in_; !spaced || take_joiner(ahead).empty()) {
            STELE_LET(syntax.word, in_.word());
        }
        if (is_missing(syntax.word)) return invalid(quote(signs), " needs a value after it");
        if (in_.rest().starts_with('(')) return invalid("a value with \"(\" in it needs quotes");
        return syntax;
    }

    /// It is also where an operator ends up that has no path before it.
    Result<Syntax> plain_word() {
        if (in_.take("->")) return invalid("\"->\" needs the name of a relation before it");
        if (const std::string_view signs = in_.take_operator(); !signs.empty()) {
            return invalid(quote(signs), " needs a field before it, as in Health.hp<10");
        }
        if (in_.rest()[0] == '&' || in_.rest()[0] == '|') {
            return invalid(quote(in_.rest().substr(0, 1)), " is not an operator; use && or ||");
        }
        STELE_LET(Word word, in_.word());
        if (word.text.empty()) return invalid("there is no text between the quotes");
        return Syntax{Syntax::Kind::word, {}, std::move(word)};
    }

    Scanner in_;
    std::size_t depth_ = 0;
    std::size_t terms_ = 0;
};

/// Only as ids are printed, so without a leading zero.
std::optional<std::uint32_t> id_number(std::string_view text) {
    return text.size() > 1 && text[0] == '0' ? std::nullopt : parse_all<std::uint32_t>(text);
}

} // namespace

std::optional<IdPattern> IdPattern::parse(std::string_view text) {
    const std::size_t split = text.find('v');
    const std::uint32_t index = id_number(text.substr(0, split)).value_or(0);
    if (index == 0) return std::nullopt;
    if (split >= text.size() - 1) return IdPattern{index};
    const std::optional<std::uint32_t> generation = id_number(text.substr(split + 1));
    return generation ? std::optional(IdPattern{index, generation}) : std::nullopt;
}

Result<Syntax> parse_syntax(std::string_view text) {
    if (!is_utf8(text)) return invalid("the condition is not UTF-8");
    return Parser(text).whole();
}

} // namespace stele::detail::conditions
