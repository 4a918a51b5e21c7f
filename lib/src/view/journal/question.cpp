#include "view/journal/question.hpp"

#include "base/text.hpp"
#include "format/json/tree.hpp"

namespace stele::detail {

Result<Question> Question::parse(std::string_view json) {
    JsonTree tree(json, false);
    STELE_LET(const Json root, tree.parse());
    STELE_TRY(root.expect(Json::Kind::object, "a question"));
    Question question;
    for (const auto& [key, value] : root.members()) {
        STELE_TRY(value.expect(Json::Kind::string, quote(key.text())));
        question.members_.emplace(key.text(), value.text());
    }
    return question;
}

std::string_view Question::text(std::string_view key) const {
    const auto found = members_.find(key);
    return found == members_.end() ? std::string_view() : found->second;
}

Result<std::uint64_t> Question::number(std::string_view key) const {
    if (const auto parsed = parse_all<std::uint64_t>(text(key))) return *parsed;
    return invalid(quote(key), " must be a number, not ", quote(text(key)));
}

Result<Entity> Question::entity(std::string_view key) const {
    if (text(key).empty()) return Entity();
    if (const std::optional<Entity> parsed = Entity::parse(text(key))) return *parsed;
    return invalid(quote(key), " must be an entity's id, not ", quote(text(key)));
}

Result<TickRange> Question::ticks() const {
    STELE_LET(const Tick first, number("first"));
    STELE_LET(const Tick end, number("end"));
    return TickRange{first, end};
}

} // namespace stele::detail
