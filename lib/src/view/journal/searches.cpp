#include "view/journal/searches.hpp"

#include "base/support.hpp"
#include "schema/value_text.hpp"
#include "view/frame.hpp"
#include "view/journal/activity.hpp"
#include "view/journal/plots.hpp"
#include "view/journal/shown_journal.hpp"

#include <stele/questions.hpp>

namespace stele::detail {
namespace {

/// The first or the last tick of a stretch that changes an entity, or one of the pairs to it.
Result<Value> answer_change(const Journal& opened, const ViewerOptions& options,
                            const Question& question) {
    ShownJournal journal(opened, Player::Keep::last);
    STELE_LET(const TickRange asked, question.ticks());
    STELE_LET(const Extent all, journal.reader().extent());
    const Extent ticks = all.within(asked);
    STELE_LET(const Entity entity, question.entity("entity"));
    DiffFilter filter = options.filter;
    filter.entities = {entity};
    filter.incoming = filter.ignore_layout = true;
    STELE_LET(auto before, journal.before(all, ticks.span().first));
    STELE_LET(auto tick, journal.from(ticks, 0));
    std::optional<Tick> found;
    while (tick && (!found || question.text("toward") == "earlier")) {
        if (before && !diff(before->world, tick->world, filter).empty()) found = tick->info.tick;
        before = std::move(tick);
        STELE_LET(tick, journal.from(ticks, before->info.tick + 1));
    }
    return tick_text(found);
}

/// `Occurrence` in viewer/when.js. The question has `held` if the condition held at the last tick
/// that was seen before these, so that only a new beginning counts.
Result<Value> answer_when(const Journal& journal, const Question& question) {
    STELE_LET(const Condition condition, Condition::parse(question.text("condition")));
    STELE_LET(const TickRange asked, question.ticks());
    // A flight recorder may have dropped some of them.
    STELE_LET(const Extent all, JournalAccess::new_reader(journal).extent());
    const Extent ticks = all.within(asked);
    const bool held = !question.text("held").empty();
    if (ticks.empty()) return Value::object({{"complete", false}, {"held", held}});
    WhenOptions options{.ticks = ticks.span(), .all = held};
    STELE_LET(const Entity only, question.entity("entity"));
    if (only) options.entities = {only};
    STELE_LET(const Occurrences found, when(journal, condition, options));

    Extent seen = ticks.without(found.unseen.without_world);
    for (const Damage& damage : found.unseen.damaged) seen = seen.without({&damage.ticks, 1});
    Value answer = Value::object({{"complete", found.unseen.empty()}});
    Tick held_until = 0;
    const auto held_before = [&](Tick tick) {
        const std::optional<Tick> last_seen = seen.before(tick);
        return last_seen ? *last_seen + 1 == held_until : held;
    };
    for (const Stretch& stretch : found.stretches) {
        if (!held_before(stretch.ticks.first)) {
            answer.set("tick", tick_text(stretch.ticks.first));
            if (!stretch.entities.empty()) answer.set("entity", stretch.entities.front());
            break;
        }
        held_until = stretch.ticks.end;
    }
    return answer.set("held", held_before(ticks.span().end));
}

Value short_text(const std::optional<Value>& value) {
    return value ? Value(abbreviate(*value, 120)) : Value();
}

Result<Value> answer_blame(const Journal& journal, const Question& question) {
    BlameOptions options;
    STELE_LET(options.ticks, question.ticks());
    STELE_LET(const Entity entity, question.entity("entity"));
    STELE_LET(const Blame found, blame(journal, options.ticks.end - 1, entity, options));
    std::vector<Value> fields;
    for (const BlamedField& field : found.fields) {
        fields.push_back(Value::object(
            {{"type", field.type}, {"target", field.target}, {"field", field.field}}));
        if (const std::optional<Cause>& cause = field.cause) {
            fields.back().set("cause", Value::object({{"tick", tick_text(cause->tick)},
                                                      {"since", tick_text(cause->since)},
                                                      {"before", short_text(cause->before)},
                                                      {"after", short_text(cause->after)},
                                                      {"inputs", inputs_text(cause->inputs)},
                                                      {"system", printable(cause->system())}}));
        }
    }
    return Value::object({{"fields", Value::list(std::move(fields))},
                          {"earliest", tick_text(found.earliest)},
                          {"fromStart", found.from_start},
                          {"complete", found.unseen.empty()}});
}

/// Of an id or a name.
Result<Value> answer_lives(const Journal& journal, const ViewerOptions& options,
                           const Question& question) {
    const LivesOptions quickly{.ticks = options.ticks, .quick = true, .any_case = true};
    const std::optional<Entity> id = Entity::parse(question.text("term"));
    STELE_LET(const Lives found,
              id ? lives(journal, *id, quickly) : lives(journal, question.text("term"), quickly));
    std::vector<Value> all;
    all.reserve(found.lives.size());
    for (const Life& life : found.lives) {
        all.push_back(Value::object({{"id", life.entity},
                                     {"name", printable(life.name)},
                                     {"first", tick_text(life.ticks.first)},
                                     {"last", tick_text(life.ticks.end - 1)},
                                     {"began", life.began},
                                     {"ended", life.ended}}));
    }
    return Value::list(std::move(all));
}

} // namespace

Result<Value> search_journals(std::span<const Journal> journals, const ViewerOptions& options,
                              const Question& question) {
    const std::string_view ask = question.text("ask");
    const Journal& journal = question.text("run") == "0" ? journals.front() : journals.back();
    if (ask == "change") return answer_change(journal, options, question);
    if (ask == "when") return answer_when(journal, question);
    if (ask == "blame") return answer_blame(journal, question);
    if (ask == "lives") return answer_lives(journal, options, question);
    if (ask == "activity") return sample_activity(journals, question);
    if (ask == "next_world") return next_stored_world(journals, question);
    if (ask == "samples") return plot_samples(journals, question);
    if (ask == "values") return plot_values(journals, question);
    return invalid("there is no question called ", quote(ask));
}

} // namespace stele::detail
