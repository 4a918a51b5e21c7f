#include "transform/condition/plan.hpp"

#include "transform/condition/names.hpp"

#include <algorithm>

namespace stele::detail::conditions {
namespace {

bool is_name_letter(char letter) {
    return (letter >= 'a' && letter <= 'z') || (letter >= '0' && letter <= '9') || letter == '_';
}

class Planner {
  public:
    explicit Planner(const Schema& schema) : schema_(schema) {}

    /// `linked` is whether it comes after an arrow.
    Result<Plan> plan(const Syntax& syntax, bool linked) const {
        switch (syntax.kind) {
        case Syntax::Kind::all: return with_operands({Plan::Kind::all}, syntax, linked);
        case Syntax::Kind::any: return with_operands({Plan::Kind::any}, syntax, linked);
        case Syntax::Kind::negation: return with_operands({Plan::Kind::negation}, syntax, linked);
        case Syntax::Kind::word: return word(syntax.word, linked);
        case Syntax::Kind::has: return has(syntax.word.text);
        case Syntax::Kind::id: return only(*IdPattern::parse(syntax.word.text));
        case Syntax::Kind::comparison: return comparison(syntax);
        case Syntax::Kind::to_target: return arrow(Plan::Kind::to_target, syntax);
        default: return arrow(Plan::Kind::from_source, syntax);
        }
    }

  private:
    static Plan only(IdPattern id) { return {Plan::Kind::id, {}, nullptr, {}, id}; }
    static Plan scan(const Declaration* type, CellTest test = {}) {
        return {Plan::Kind::scan, {}, type, {std::move(test)}};
    }

    [[nodiscard]] std::vector<const Declaration*> types(std::initializer_list<Role> among) const {
        std::vector<const Declaration*> all;
        for (const Role role : among) {
            for (const Declaration* type : schema_.declarations(role)) {
                if (!type->transient) all.push_back(type);
            }
        }
        return all;
    }

    /// If several roles have the name, the first of them has it.
    Result<const Declaration*> type_called(std::string_view name, std::initializer_list<Role> among,
                                           std::string_view what) const {
        const std::vector<const Declaration*> all = types(among);
        STELE_LET(const std::size_t which,
                  position_of(name, all, &Declaration::name, cat("there is no ", what)));
        return all[which];
    }

    Result<const Declaration*> type_called(std::string_view name, std::optional<Role> role) const {
        if (role) return type_called(name, {*role}, to_string(*role));
        return type_called(name, {Role::component, Role::relation, Role::resource},
                           "component, relation or resource");
    }

    Result<Plan> with_operands(Plan outer, const Syntax& syntax, bool linked) const {
        for (const Syntax& operand : syntax.operands) {
            STELE_LET(outer.operands.emplace_back(), plan(operand, linked));
        }
        return outer;
    }

    Result<Plan> arrow(Plan::Kind kind, const Syntax& syntax) const {
        STELE_LET(const Declaration* relation, type_called(syntax.word.text, Role::relation));
        return with_operands({kind, {}, relation}, syntax, true);
    }

    Result<Plan> has(std::string_view name) const {
        STELE_LET(const Declaration* named,
                  type_called(name, {Role::component, Role::relation}, "component or relation"));
        Plan either;
        for (const Declaration* type : types({Role::component, Role::relation})) {
            if (type->name == named->name) either.operands.push_back(scan(type));
        }
        return either;
    }

    Result<Plan> comparison(const Syntax& syntax) const {
        STELE_LET(const Declaration* type, type_called(syntax.path[0].text, syntax.role));
        STELE_LET(ValueTest test, comparison_test(*type, syntax));
        const auto kind = type->role == Role::resource ? Plan::Kind::resource : Plan::Kind::scan;
        return Plan{kind, {}, type, std::move(test)};
    }

    /// Whether it starts as `Health.hp` does. Then it is what remains of a comparison that this
    /// language does not have, such as `Health.hp between 1 and 5`.
    [[nodiscard]] bool starts_with_field(std::string_view text) const {
        for (const Declaration* type : types({Role::component, Role::relation, Role::resource})) {
            const std::string prefix = caseless(type->name) + '.';
            if (!text.starts_with(prefix)) continue;
            for (const Field& field : type->type.fields()) {
                const std::string path = prefix + caseless(field.name);
                if (text == path ||
                    (text.starts_with(path) && !is_name_letter(text[path.size()]))) {
                    return true;
                }
            }
        }
        return false;
    }

    Result<Plan> word(const Word& written, bool linked) const {
        Plan either;
        if (const std::optional<IdPattern> id = IdPattern::parse(written.text)) {
            either.operands.push_back(only(*id));
            if (!linked) add_holders(either, *id);
            if (!written.quoted && (linked || written.text.find('v') != std::string::npos)) {
                return either;
            }
        }
        const std::string text = caseless(written.text);
        if (!written.quoted && starts_with_field(text)) {
            return invalid(quote(written.text),
                           " needs =, !=, <, <=, > or >= and a value; quote it to find it as text");
        }
        for (const Declaration* type : types({Role::component})) {
            if (caseless(type->name).find(text) != text.npos) {
                either.operands.push_back(scan(type));
            } else if (CellTest test = text_test(type->type, text)) {
                either.operands.push_back(scan(type, std::move(test)));
            }
        }
        return either;
    }

    void add_holders(Plan& either, IdPattern id) const {
        for (const Declaration* type : types({Role::component, Role::relation})) {
            if (CellTest test = handle_test(type->type, id)) {
                either.operands.push_back(scan(type, std::move(test)));
            }
        }
    }

    const Schema& schema_;
};

} // namespace

Result<Plan> make_plan(const Syntax& syntax, const Schema& schema) {
    return Planner(schema).plan(syntax, false);
}

} // namespace stele::detail::conditions
