#include "journal/questions/survey.hpp"

namespace stele {

using namespace detail;

namespace {

/// The error is that of the last schema. If none can be read, that is for the scan to report.
Result<void> check_in_some_schema(JournalReader& reader, const Condition& condition) {
    Result<void> outcome;
    STELE_TRY(each_schema(reader, [&](const Schema& schema) {
        outcome = (condition.check)(schema);
        return !outcome;
    }));
    return reader.file().named(std::move(outcome));
}

Result<Occurrences> find_occurrences(Survey& survey, Condition& condition,
                                     const WhenOptions& options) {
    STELE_TRY(survey.start(options.ticks, options.progress));
    STELE_TRY(check_in_some_schema(survey.reader(), condition));
    std::vector<Stretch> stretches;
    std::optional<Stretch> open;
    Snapshot first_world;
    const auto close = [&] {
        if (options.visit) options.visit(*open, first_world);
        if (!options.visit || stretches.empty()) stretches.push_back(std::move(*open));
        open.reset();
    };
    std::shared_ptr<const Schema> checked;
    bool makes_sense = false;
    STELE_TRY(survey.each_world(options.ticks, [&](const WorldAt& now) -> Result<bool> {
        if (checked != state_of(now.world).schema) {
            checked = state_of(now.world).schema;
            makes_sense = (condition.check)(*checked).has_value();
        }
        STELE_LET(Condition::Found found,
                  makes_sense ? condition.find(now.world, options.entities) : Condition::Found());
        // What the resources make true holds only for the chosen entities that are there.
        if (found.holds && found.entities.empty() && !options.entities.empty()) {
            found.holds = std::ranges::any_of(
                options.entities, [&](Entity entity) { return now.world.alive(entity); });
        }
        if (open && (!found.holds || open->ticks.end != now.tick)) close();
        if (!found.holds) return true;
        if (!open) {
            open = {{now.tick, now.tick}, std::move(found.entities)};
            first_world = now.world;
        }
        ++open->ticks.end;
        return options.all;
    }));
    if (open) close();
    TickRange searched = options.ticks;
    if (!options.all && !stretches.empty()) searched.end = stretches[0].ticks.end;
    return Occurrences{std::move(stretches), survey.finish(searched)};
}

} // namespace

Result<Occurrences> when(const Journal& journal, Condition condition, const WhenOptions& options) {
    Survey survey(journal);
    return find_occurrences(survey, condition, options);
}

Result<Occurrences> detail::when(const Journal& journal, const Game& game, Condition condition,
                                 const WhenOptions& options) {
    Survey survey(journal);
    survey.play_with(game);
    return find_occurrences(survey, condition, options);
}

} // namespace stele
