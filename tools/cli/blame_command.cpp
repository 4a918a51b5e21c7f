#include "commands.hpp"
#include "inputs.hpp"
#include "recorded_entities.hpp"
#include "terminal.hpp"
#include "tick_report.hpp"

#include <stele/show.hpp>

#include <algorithm>

namespace cli {
namespace {

using stele::Value;

struct BlameArguments : CommonArguments {
    std::string place;
    std::string entity;
    std::vector<std::string> types;
    std::optional<std::string> from;
    std::optional<std::string> color;
    bool json = false;

    void declare(Command& command) {
        command.word("JOURNAL@TICK", place, "A tick's number or a mark; without one, the last tick")
            .word("ENTITY", entity, "An id such as 12v0, a name, or the word `resources`")
            .words("TYPE[.FIELD]", types, "Only these, such as Health or Position.x", false)
            .option("--from", from, "TICK", "Look no further back than this tick's changes")
            .json(json)
            .color(color)
            .help(
                "Gives the old value, that tick's inputs, and the system if the tick's checkpoints "
                "show it.\n"
                "For an entity or a type that has gone, it finds the despawn or the removal.",
                "blame run.journal@276 Goblin Health.hp", false);
    }
};

/// As in a diff, a side on which the field is not there is left out.
Value with_sides(Value object, const std::optional<Value>& before,
                 const std::optional<Value>& after) {
    if (before) object.set("old", *before);
    if (after) object.set("new", *after);
    return object;
}

Value text_or_null(const std::string& text) { return text.empty() ? Value() : Value(text); }

Value blamed_field_value(const stele::BlamedField& field) {
    Value item = Value::object({});
    if (!field.type.empty()) item.set(to_string(field.role), field.type);
    if (field.target) item.set("target", field.target);
    if (!field.type.empty()) item.set("field", field.field);
    if (field.value) item.set("value", *field.value);
    item.set("tick", field.cause ? Value(field.cause->tick) : Value());
    if (!field.cause) return item;
    const stele::Cause& cause = *field.cause;
    const auto write = [](const stele::SystemWrite& one) {
        return with_sides(Value::object({{"system", text_or_null(one.system)}}), one.before,
                          one.after);
    };
    item.set("since", cause.since).set("op", to_string(cause.op));
    return with_sides(std::move(item), cause.before, cause.after)
        .set("inputs", inputs_value(cause.inputs))
        .set("system", text_or_null(cause.system()))
        .set("writes", list_of(cause.writes, write));
}

void print_blame_json(const stele::Blame& found) {
    JsonList list("fields", {{"tick", found.tick},
                             {"entity", found.entity ? Value(found.entity) : Value()},
                             {"name", text_or_null(name_of(found.world, found.entity))}});
    for (const stele::BlamedField& field : found.fields) list.add(blamed_field_value(field));
    list.finish({{"earliest", found.earliest},
                 {"from_start", found.from_start},
                 {"unseen", unseen_value(found.unseen)}});
}

void print_blame(const stele::Blame& found, const stele::TextStyle& style) {
    print(to_text(found, style));
    const auto lacks_system = [](const stele::BlamedField& field) {
        return field.cause && field.cause->writes.empty() &&
               field.cause->op != stele::Change::Op::schema;
    };
    if (std::ranges::any_of(found.fields, lacks_system)) {
        print("-- naming the system takes checkpoints with worlds; the game can add them with "
              "stele::expand\n");
    }
}

int blame(const BlameArguments& arguments) {
    const std::optional<std::string> before_at = journal_before_at(arguments.place);
    const std::string file = before_at.value_or(arguments.place);
    const stele::Journal journal = read_journal(file, arguments.limits);
    const stele::TickRange held = must(journal.ticks());
    if (held.empty()) throw Trouble(file + ": the journal has no ticks");
    const stele::Tick tick =
        before_at ? find_tick(journal, arguments.place.substr(file.size() + 1)) : held.end - 1;
    const stele::Snapshot world = must(journal.at(tick));
    const stele::TickRange ticks{chosen_ticks(journal, {arguments.from, {}, {}}).first, tick + 1};
    if (ticks.empty()) throw Trouble("--from is after the tick");
    const stele::Entity entity = recorded_entity(journal, file, arguments.entity, {tick, tick + 1});
    if (entity && !world.alive(entity)) require_life(journal, file, entity, {0, ticks.end});

    const stele::Blame found = must(stele::blame(
        journal, tick, entity, {ticks, arguments.types, progress_of("reading ticks")}));
    arguments.json ? print_blame_json(found) : print_blame(found, text_style(arguments.color));
    return found.unseen.damaged.empty() ? success : trouble;
}

} // namespace

void declare_blame_command(Grammar& grammar) {
    grammar.add("blame", "Find the tick and the system that last changed each field of an entity",
                blame);
}

} // namespace cli
