#include "view/journal/searches.hpp"

#include "base/support.hpp"
#include "schema/value_text.hpp"
#include "view/frame.hpp"
#include "view/journal/activity.hpp"
#include "view/journal/plots.hpp"
#include "view/journal/shown_journal.hpp"

#include <stele/questions.hpp>
#include <stele/replay.hpp>

namespace stele::detail {
namespace {

/// The first or the last tick of a stretch that changes an entity, or one of the pairs to it.
Result<Value> answer_change(const Journal& journal, const ViewerOptions& options,
                            const Question& question) {
    ReplayOptions narrow{.filter = options.filter};
    STELE_LET(narrow.ticks, question.ticks());
    STELE_LET(const Entity entity, question.entity("entity"));
    narrow.filter.entities = {entity};
    narrow.filter.incoming = narrow.filter.ignore_layout = true;
    const bool last = question.text("toward") == "earlier";
    std::optional<Tick> found;
    const auto visit = [&](const ReplayedTick& tick) {
        if (!tick.changes.empty() && (last || !found)) found = tick.info.tick;
    };
    const Result<void> replayed = replay(journal, visit, narrow);
    if (!failed_with(replayed, ErrorCode::not_stored)) STELE_TRY(replayed);
    return tick_text(found);
}

/// With `after`, a stretch that starts at that tick does not count, since it may have begun before.
Result<Value> answer_when(const Journal& journal, const Question& question) {
    STELE_LET(const Condition condition, Condition::parse(question.text("condition")));
    WhenOptions options{.all = !question.text("after").empty()};
    STELE_LET(options.ticks, question.ticks());
    STELE_LET(const Entity only, question.entity("entity"));
    if (only) options.entities = {only};
    STELE_LET(const Occurrences found, when(journal, condition, options));
    Value answer = Value::object({{"complete", found.unseen.empty()}});
    for (const Stretch& stretch : found.stretches) {
        if (tick_text(stretch.ticks.first) == question.text("after")) continue;
        answer.set("tick", tick_text(stretch.ticks.first));
        if (!stretch.entities.empty()) answer.set("entity", stretch.entities.front());
        break;
    }
    return answer;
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
        fields.push_back(
            Value::object({{"type", field.type}, {"target", field.target}, {"field", field.field}}));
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
                          {"fromStart", found.from_start}});
}

/// Of an id or a name.
Result<Value> answer_lives(const Journal& journal, const ViewerOptions& options,
                           const Question& question) {
    const LivesOptions quickly{.ticks = options.ticks, .quick = true};
    const std::optional<Entity> id = Entity::parse(question.text("term"));
    STELE_LET(const Lives found,
              id ? lives(journal, *id, quickly) : lives(journal, question.text("term"), quickly));
    std::vector<Value> all;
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
    const Journal& journal = question.text("side") == "old" ? journals.front() : journals.back();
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
