#include "commands.hpp"
#include "console.hpp"
#include "inputs.hpp"
#include "outputs.hpp"
#include "report.hpp"
#include "terminal.hpp"

#include <stele/show.hpp>
#include <stele/store.hpp>
#include <stele/text.hpp>

#include <fmt/format.h>

#include <algorithm>

namespace cli {
namespace {

using stele::Snapshot;
using stele::Value;
using Members = std::vector<Value::Member>;

std::uint64_t count_ticks(std::span<const stele::TickRange> ranges) {
    std::uint64_t count = 0;
    for (const stele::TickRange range : ranges) count += range.size();
    return count;
}

/// What `info` says of the file that holds a world.
Members file_facts(const std::string& name, const stele::Limits& limits, bool json) {
    std::error_code error;
    const std::uintmax_t size = std::filesystem::file_size(stele::utf8_path(name), error);
    if (name == "-" || error) return {};
    if (!is_journal(name)) {
        return {
            {"kind", must(stele::identify_file(stele::utf8_path(name))) == stele::FileKind::binary
                         ? "binary"
                         : "json"},
            {"bytes", size}};
    }
    const stele::Journal journal = read_journal(name, limits);
    const std::vector<stele::TickRange> ranges = must(journal.ranges());
    Members facts{{"kind", "journal"}, {"bytes", size}, {"ticks", count_ticks(ranges)}};
    if (ranges.empty()) return facts;
    const std::vector<stele::TickRange> gaps = gaps_between(ranges);
    facts.insert(facts.end(), {{"first_tick", ranges.front().first},
                               {"last_tick", ranges.back().end - 1},
                               {"marks", must(journal.marks()).size()}});
    if (json || !gaps.empty()) {
        facts.push_back({"gaps", json ? ranges_value(gaps) : Value(to_string(gaps))});
    }
    return facts;
}

void print_facts(const Members& facts) {
    for (const auto& [key, value] : facts) {
        print(fmt::format("{:<15} {}\n", key,
                          value.kind() == Value::Kind::string ? value.as_string()
                                                              : to_string(value)));
    }
}

void print_types(const Snapshot& world) {
    for (const auto& [name, version] : world.schema().modules()) {
        print(fmt::format("module          {}, version {}\n", name, version));
    }
    for (const auto& [key, value] : world.metadata()) {
        const std::string shown =
            value.size() > 200 ? fmt::format("({} bytes)", value.size()) : to_string(Value(value));
        print(fmt::format("metadata        {} = {}\n", stele::printable(key), shown));
    }
    print(fmt::format("\n{:<28} {:>9} {:>11}  {}\n", "type", "count", "bytes", "description"));
    for (const stele::Role role : stele::roles) {
        for (const stele::Declaration* type : world.schema().declarations(role)) {
            const stele::Usage usage = world.usage(role, type->name);
            print(fmt::format("{:<9} {:<18} {:>9} {:>11}  {}\n", to_string(role), type->name,
                              usage.count, usage.bytes, to_string(*type)));
        }
    }
}

Members type_facts(const Snapshot& world) {
    Members metadata;
    for (const auto& [key, value] : world.metadata()) metadata.push_back({key, value});
    std::vector<Value> types;
    for (const stele::Role role : stele::roles) {
        for (const stele::Declaration* type : world.schema().declarations(role)) {
            const stele::Usage usage = world.usage(role, type->name);
            types.push_back(Value::object({{"role", to_string(role)},
                                           {"name", type->name},
                                           {"count", usage.count},
                                           {"bytes", usage.bytes}}));
        }
    }
    return {{"metadata", Value::object(std::move(metadata))},
            {"schema", describe(world.schema())},
            {"types", Value::list(std::move(types))}};
}

/// What was found to be sound. `unreadable` gets a journal's damaged stretches.
std::string verify_one(const std::string& name, const stele::Limits& limits,
                       std::vector<stele::TickRange>& unreadable) {
    if (!is_journal(name)) return fmt::format("{} entities", read_world(name, limits).size());
    const stele::Journal journal = read_journal(name, limits);
    std::string faults;
    for (const stele::Damage& damage : must(journal.damage(progress_of("verifying ticks")))) {
        faults += (faults.empty() ? name + ": " : "; ") + to_string(damage);
        if (!damage.ticks.empty()) unreadable.push_back(damage.ticks);
    }
    if (!faults.empty()) throw Trouble(faults);
    const std::vector<stele::TickRange> ranges = must(journal.ranges());
    const std::vector<stele::TickRange> gaps = gaps_between(ranges);
    return fmt::format("{} ticks{}", count_ticks(ranges),
                       gaps.empty() ? "" : fmt::format(" ({} not recorded)", to_string(gaps)));
}

int convert(const Arguments& arguments) {
    write_world({read_world(arguments.first, arguments.limits), stele::FileKind::binary},
                arguments.second, arguments.limits);
    return success;
}

int info(const Arguments& arguments) {
    const std::string& name = arguments.first;
    std::optional<Snapshot> world;
    if (!is_journal(name) || !must(read_journal(name, arguments.limits).ticks()).empty()) {
        world = read_world(name, arguments.limits);
    }
    Members facts = file_facts(name, arguments.limits, arguments.json);
    if (world) {
        facts.insert(facts.end(), {{"hash", stele::to_hex(world->hash())},
                                   {"entities", world->size()},
                                   {"schema_version", world->schema().version()}});
    }
    if (!arguments.json) {
        print_facts(facts);
        if (world) print_types(*world);
        return success;
    }
    for (Value::Member& fact : world ? type_facts(*world) : Members()) {
        facts.push_back(std::move(fact));
    }
    print_json(Value::object(std::move(facts)));
    return success;
}

int show(const Arguments& arguments) {
    const Snapshot world = read_world(arguments.first, arguments.limits);
    std::vector<stele::Entity> entities;
    for (const std::string& text : arguments.rest) {
        std::ranges::copy(must_in(arguments.first, find_entities(text, {&world})),
                          std::back_inserter(entities));
    }
    if (entities.empty()) {
        print(arguments.json ? stele::to_json(world) : stele::to_text(world));
    } else if (arguments.json) {
        print_json(Value::object({{"entities", describe(world, entities)}}));
    } else {
        print(stele::to_text(world, entities));
    }
    return success;
}

int hash(const Arguments& arguments) {
    const std::string digits = stele::to_hex(read_world(arguments.first, arguments.limits).hash());
    arguments.json ? print_json(Value::object({{"hash", digits}})) : print(digits + '\n');
    return success;
}

int verify(const Arguments& arguments) {
    check_standard_input(arguments.rest);
    int status = success;
    std::vector<Value> files;
    for (const std::string& name : arguments.rest) {
        std::string found;
        std::vector<stele::TickRange> unreadable;
        try {
            found = verify_one(name, arguments.limits, unreadable);
        } catch (const Trouble& failure) {
            complain(failure.what());
            files.push_back(
                Value::object({{"file", name}, {"ok", false}, {"error", failure.what()}}));
            if (!unreadable.empty()) files.back().set("unreadable", ranges_value(unreadable));
            status = trouble;
            continue;
        }
        files.push_back(Value::object({{"file", name}, {"ok", true}}));
        if (!arguments.json) print(fmt::format("{}: ok, {}\n", stele::printable(name), found));
    }
    if (arguments.json) print_json(Value::object({{"files", Value::list(std::move(files))}}));
    return status;
}

} // namespace

void declare_world_commands(Grammar& command) {
    Arguments& given = command.arguments();
    command("convert", "Write a world as JSON or as a .stele file", convert)
        .word("WORLD", given.first, "The world to read")
        .word("OUT", given.second, "JSON if it ends in .json or is -, otherwise binary")
        .help("OUT is replaced whole or not at all, and never if it is a journal. The hash stays "
              "the same.",
              "convert slot1.stele slot1.json");
    command("info", "Print a file's metadata, schema, counts and bytes by type", info)
        .word("FILE", given.first, "A world or a journal")
        .json()
        .help("Bytes by type are before compression. A journal is described by its last tick.",
              "info slot1.stele");
    command("show", "Print a world, or some of its entities, as readable text", show)
        .word("WORLD", given.first, "The world to read")
        .words("ENTITY", "Only these: an id such as 12v0, or a name", false)
        .json()
        .help("`Likes -> 7v0` is a pair of the entity's own; `Likes <- 7v0` is one that points at "
              "it.",
              "show run.journal@120 12v0");
    command("hash", "Print a world's hash", hash)
        .word("WORLD", given.first, "The world to read")
        .json()
        .help("Two worlds have the same hash when they will behave the same, whatever form they "
              "are in.",
              "hash slot1.stele");
    command("verify", "Check every checksum and invariant, and every tick of a journal", verify)
        .words("FILE", "Worlds or journals")
        .json()
        .help("Goes on after a bad file, and exits with 2 if there was any.",
              "verify saves/*.stele");
}

} // namespace cli
