#include <stele/condition.hpp>

#include "base/attempt.hpp"
#include "transform/condition/evaluate.hpp"

namespace stele {

struct Condition::Parts {
    std::shared_ptr<const detail::conditions::Syntax> syntax;
    /// The schema that `plan` points into. It is null until the first `find`.
    std::shared_ptr<const Schema> schema{};
    detail::conditions::Plan plan{};
};

Condition::Condition(std::unique_ptr<Parts> parts) : parts_(std::move(parts)) {}
Condition::Condition(const Condition& other)
    : parts_(std::make_unique<Parts>(Parts{other.parts_->syntax})) {}
Condition& Condition::operator=(const Condition& other) { return *this = Condition(other); }
Condition::Condition(Condition&&) noexcept = default;
Condition& Condition::operator=(Condition&&) noexcept = default;
Condition::~Condition() = default;

Result<Condition> Condition::parse(std::string_view text) {
    STELE_LET(auto syntax, detail::conditions::parse_syntax(text));
    return Condition(std::make_unique<Parts>(
        Parts{std::make_shared<const detail::conditions::Syntax>(std::move(syntax))}));
}

Result<void>(Condition::check)(const Schema& schema) const {
    STELE_TRY(make_plan(*parts_->syntax, schema));
    return {};
}

Result<Condition::Found> Condition::find(const Snapshot& world, std::span<const Entity> among) {
    return detail::within_memory([&]() -> Result<Found> {
        const detail::State& state = detail::state_of(world);
        if (parts_->schema != state.schema) {
            STELE_LET(parts_->plan, make_plan(*parts_->syntax, *state.schema));
            parts_->schema = state.schema;
        }
        return evaluate(parts_->plan, state, among);
    });
}

} // namespace stele
