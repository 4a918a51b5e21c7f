#include "recorded_entities.hpp"

#include "console.hpp"
#include "inputs.hpp"
#include "terminal.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace cli {
namespace {

constexpr stele::TickRange whole_recording{0, UINT64_MAX};
constexpr std::size_t most_lives_told = 8;

stele::Lives lives_of(const stele::Journal& journal, const auto& sought, stele::TickRange ticks,
                      bool quick) {
    return must(
        stele::lives(journal, sought, {ticks, quick, progress_of("looking for the entity")}));
}

/// It reads every tick only if the keyframes show none.
stele::Lives lives_of_name(const stele::Journal& journal, std::string_view name,
                           stele::TickRange ticks) {
    stele::Lives found = lives_of(journal, name, ticks, true);
    if (!found.lives.empty() || found.unseen.passed_over.empty()) return found;
    return lives_of(journal, name, ticks, false);
}

std::string lives_text(const std::vector<stele::Life>& lives, bool with_ids) {
    std::string text;
    for (const stele::Life& life :
         std::span(lives).first(std::min(lives.size(), most_lives_told))) {
        text += fmt::format("{}{}at {}", text.empty() ? "" : ", ",
                            with_ids ? to_string(life.entity) + ' ' : "", to_string(life.ticks));
    }
    if (lives.size() <= most_lives_told) return text;
    return fmt::format("{}, and {} more", text, lives.size() - most_lives_told);
}

/// Why a search that found nothing may have missed it, as the end of a message.
std::string doubt_text(const stele::Unseen& unseen) {
    if (!unseen.damaged.empty()) return "; but " + to_string(unseen.damaged[0]);
    if (unseen.without_world.empty()) return "";
    return "; only the stored worlds were read, and for the ticks between, have the game write a "
           "full journal with stele::expand";
}

} // namespace

stele::Entity recorded_entity(const stele::Journal& journal, const std::string& file,
                              const std::string& text, stele::TickRange ticks) {
    if (text == "resources") return {};
    if (const auto id = stele::Entity::parse(text)) return *id;
    if (text.starts_with(entt_prefix)) {
        if (const auto id = entt_entity(text, must(journal.cursor()).snapshot())) return *id;
    }
    stele::Lives found = text.empty() ? stele::Lives() : lives_of_name(journal, text, ticks);
    if (found.lives.empty() && !text.empty() && ticks != whole_recording) {
        found = lives_of_name(journal, text, whole_recording);
    }
    if (found.lives.empty()) {
        throw Trouble(fmt::format("{}: \"{}\" is not an entity or the name of one; write one as "
                                  "INDEXvGENERATION, such as 12v0{}",
                                  file, text, doubt_text(found.unseen)));
    }
    const stele::Entity first = found.lives[0].entity;
    if (std::ranges::all_of(found.lives, [&](const auto& life) { return life.entity == first; })) {
        return first;
    }
    throw Trouble(fmt::format("{}: several entities are called \"{}\": {}; give one's id", file,
                              text, lives_text(found.lives, true)));
}

void require_life(const stele::Journal& journal, const std::string& file, stele::Entity entity,
                  stele::TickRange ticks) {
    if (!lives_of(journal, entity, ticks, true).lives.empty()) return;
    const stele::Lives all = lives_of(journal, entity, whole_recording, true);
    throw Trouble(all.lives.empty() ? fmt::format("{}: {} was not found in the recording{}", file,
                                                  to_string(entity), doubt_text(all.unseen))
                                    : fmt::format("{}: {} is not alive then, but {}", file,
                                                  to_string(entity), lives_text(all.lives, false)));
}

} // namespace cli
