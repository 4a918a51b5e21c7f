#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "report.hpp"

#include <stele/codec.hpp>
#include <stele/text.hpp>

#include <fmt/core.h>

namespace cli {
namespace {

using stele::Snapshot;
using stele::Tick;
using stele::Value;

std::string inputs_text(const stele::TickInfo& tick) {
    std::string out;
    for (const stele::RecordedInput& input : tick.inputs) {
        out += fmt::format("  {} {}", input.type, to_string(input.value));
    }
    return out;
}

std::vector<Value::Member> tick_members(const stele::TickInfo& tick) {
    std::vector<Value> inputs;
    inputs.reserve(tick.inputs.size());
    for (const stele::RecordedInput& input : tick.inputs) {
        inputs.push_back(Value::object({{"type", input.type}, {"value", input.value}}));
    }
    return {{"tick", tick.tick},
            {"hash", stele::to_hex(tick.hash)},
            {"keyframe", tick.keyframe},
            {"bytes", tick.bytes},
            {"inputs", Value::list(std::move(inputs))}};
}

/// The ticks that `--from` and `--to` choose. Both must exist.
stele::TickRange chosen_ticks(const stele::Journal& journal, const Arguments& arguments) {
    stele::TickRange ticks = must(journal.ticks());
    const auto existing = [&](const std::string& text) {
        return must(journal.info(parse_tick(arguments.first, text))).tick;
    };
    if (!arguments.from.empty()) ticks.first = existing(arguments.from);
    if (!arguments.to.empty()) ticks.end = existing(arguments.to) + 1;
    if (!arguments.to.empty() && ticks.first >= ticks.end) throw Trouble("--from is after --to");
    return ticks;
}

/// All of the worlds or none.
stele::TickRange append_worlds(const Arguments& arguments) {
    // So that the commonest mistake, a wrong name, is found before the journal is touched.
    Snapshot world = read_world(arguments.rest[0], arguments.limits);
    stele::Journal journal = must(
        stele::Journal::open(arguments.first, {.commit_every = 0, .limits = arguments.limits}));
    Tick last = 0;
    try {
        for (std::size_t i = 0; i < arguments.rest.size(); ++i) {
            if (i != 0) world = read_world(arguments.rest[i], arguments.limits);
            last = must(journal.record(world));
        }
    } catch (...) {
        journal.discard();
        throw;
    }
    must(journal.close());
    return {last + 1 - arguments.rest.size(), last + 1};
}

bool holds_nothing(const std::string& name) {
    std::error_code ignored;
    if (std::filesystem::file_size(name, ignored) == 0) return true;
    const auto journal = stele::Journal::open(name, {.read_only = true});
    const auto ticks = journal ? journal->ticks() : journal.error();
    return ticks && ticks->empty();
}

Value changes_value(const stele::Diff& changes) {
    std::vector<Value> items;
    items.reserve(changes.size());
    for (const stele::Change& change : changes) items.push_back(describe(change));
    return Value::list(std::move(items));
}

} // namespace

int record(const Arguments& arguments) {
    if (arguments.first == "-") {
        throw Trouble("a journal has to be a file; it cannot go to standard output");
    }
    check_standard_input(arguments.rest);
    std::error_code ignored;
    const bool is_new = std::filesystem::symlink_status(arguments.first, ignored).type() ==
                        std::filesystem::file_type::not_found;
    stele::TickRange ticks;
    try {
        ticks = append_worlds(arguments);
    } catch (...) {
        // Unless another program has recorded into it meanwhile.
        if (is_new && holds_nothing(arguments.first)) {
            std::filesystem::remove(arguments.first, ignored);
        }
        throw;
    }
    if (arguments.json) {
        print(stele::to_json(
                  Value::object({{"first_tick", ticks.first}, {"last_tick", ticks.end - 1}})) +
              '\n');
    } else {
        print(ticks.size() == 1
                  ? fmt::format("recorded tick {}\n", ticks.first)
                  : fmt::format("recorded ticks {} to {}\n", ticks.first, ticks.end - 1));
    }
    return success;
}

int log(const Arguments& arguments) {
    const stele::Journal journal = read_journal(arguments.first, arguments.limits);
    const stele::TickRange ticks = chosen_ticks(journal, arguments);
    if (arguments.json) {
        JsonList list("ticks");
        for (Tick tick = ticks.first; tick < ticks.end; ++tick) {
            list.add(Value::object(tick_members(must(journal.info(tick)))));
        }
        list.finish();
        return success;
    }
    print(fmt::format("{:>8}  {:<16}  {:<8}  {:>9}  {}\n", "tick", "hash", "kind", "bytes",
                      "inputs"));
    for (Tick tick = ticks.first; tick < ticks.end; ++tick) {
        const stele::TickInfo row = must(journal.info(tick));
        print(fmt::format("{:>8}  {}  {:<8}  {:>9}{}\n", tick, stele::to_hex(row.hash),
                          row.keyframe ? "keyframe" : "delta", row.bytes, inputs_text(row)));
    }
    return success;
}

int replay(const Arguments& arguments) {
    const stele::Journal journal = read_journal(arguments.first, arguments.limits);
    const stele::TickRange ticks = chosen_ticks(journal, arguments);
    std::optional<Snapshot> before;
    if (ticks.first > must(journal.ticks()).first) before = must(journal.at(ticks.first - 1));
    std::optional<JsonList> list;
    if (arguments.json) list.emplace("ticks");
    for (Tick tick = ticks.first; tick < ticks.end; ++tick) {
        const stele::TickInfo row = must(journal.info(tick));
        const Snapshot world = must(journal.at(tick));
        const stele::Diff changes = stele::diff(before.value_or(world), world);
        if (list) {
            std::vector<Value::Member> members = tick_members(row);
            members.push_back(arguments.stat ? Value::Member{"stat", stat_value(summarize(changes))}
                                             : Value::Member{"changes", changes_value(changes)});
            if (!before) members.push_back({"start", true});
            list->add(Value::object(std::move(members)));
        } else {
            print(
                fmt::format("== tick {}  {}{}\n", tick, stele::to_hex(row.hash), inputs_text(row)));
            print(!before ? fmt::format("the recording starts with {} entities\n", world.size())
                  : arguments.stat ? stat_text(summarize(changes))
                                   : stele::to_text(changes));
        }
        before = world;
    }
    if (list) list->finish();
    return success;
}

} // namespace cli
