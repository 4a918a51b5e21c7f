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

/// Whether its end is of an input journal. A keyframe can be of either kind, so it looks past
/// those.
bool ends_with_inputs(const stele::Journal& journal, std::span<const stele::TickRange> ranges) {
    for (; !ranges.empty(); ranges = ranges.first(ranges.size() - 1)) {
        for (stele::Tick end = ranges.back().end; end != ranges.back().first; --end) {
            const stele::Result<stele::TickInfo> tick = journal.info(end - 1);
            if (!tick || !tick->keyframe) return tick && !tick->has_world;
        }
    }
    return false;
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
    if (ends_with_inputs(journal, ranges)) {
        facts.insert(facts.end(),
                     {{"inputs_only", true}, {"world_of_tick", last_stored_tick(journal)}});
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

/// Also one whose first page is destroyed, so that its start does not tell what it is.
std::optional<stele::Journal> journal_to_verify(const std::string& name,
                                                const stele::Limits& limits) {
    if (is_journal(name)) return read_journal_quietly(name, limits);
    if (name == "-") return std::nullopt;
    auto journal =
        stele::Journal::open(stele::utf8_path(name), {.read_only = true, .limits = limits});
    if (!journal) return std::nullopt;
    return std::move(*journal);
}

/// What was found to be sound. `unreadable` gets a journal's damaged stretches.
std::string verify_one(const std::string& name, const stele::Limits& limits,
                       std::vector<stele::TickRange>& unreadable) {
    const std::optional<stele::Journal> opened = journal_to_verify(name, limits);
    if (!opened) return fmt::format("{} entities", read_world(name, limits).size());
    const stele::Journal& journal = *opened;
    std::string faults;
    for (const stele::Damage& damage : must(journal.damage(progress_of("verifying ticks")))) {
        faults += (faults.empty() ? name + ": " : "; ") + to_string(damage);
        if (!damage.ticks.empty()) unreadable.push_back(damage.ticks);
    }
    if (!faults.empty()) {
        throw Trouble(faults + "; `stele copy --salvage` saves all that can be read");
    }
    const std::vector<stele::TickRange> ranges = must(journal.ranges());
    const std::vector<stele::TickRange> gaps = gaps_between(ranges);
    return fmt::format("{} ticks{}", count_ticks(ranges),
                       gaps.empty() ? "" : fmt::format(" ({} not recorded)", to_string(gaps)));
}

struct ConvertArguments : CommonArguments {
    std::string world;
    std::string output;

    void declare(Command& command) {
        command.word("WORLD", world, "The world to read")
            .word("OUT", output, "JSON if it ends in .json or is -, otherwise binary")
            .help("OUT is replaced whole or not at all, and never if it is a journal. The hash "
                  "stays the same.",
                  "convert slot1.stele slot1.json");
    }
};

int convert(const ConvertArguments& arguments) {
    write_world({read_world(arguments.world, arguments.limits), stele::FileKind::binary},
                arguments.output, arguments.limits);
    return success;
}

struct InfoArguments : CommonArguments {
    std::string file;
    bool json = false;

    void declare(Command& command) {
        command.word("FILE", file, "A world or a journal")
            .json(json)
            .help("Bytes by type are before compression. A journal is described by its last stored "
                  "world.",
                  "info slot1.stele");
    }
};

int info(const InfoArguments& arguments) {
    const std::string& name = arguments.file;
    std::optional<Snapshot> world;
    if (!is_journal(name)) {
        world = read_world(name, arguments.limits);
    } else if (const stele::Journal journal = read_journal(name, arguments.limits);
               !must(journal.ticks()).empty()) {
        world = must(journal.at(last_stored_tick(journal)));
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

struct ShowArguments : CommonArguments {
    std::string world;
    std::vector<std::string> entities;
    bool json = false;

    void declare(Command& command) {
        command.word("WORLD", world, "The world to read")
            .words("ENTITY", entities, "Only these: an id such as 12v0, or a name", false)
            .json(json)
            .help("`Likes -> 7v0` is a pair of the entity's own; `Likes <- 7v0` is one that points "
                  "at it.",
                  "show run.journal@120 12v0");
    }
};

int show(const ShowArguments& arguments) {
    const Snapshot world = read_world(arguments.world, arguments.limits);
    std::vector<stele::Entity> entities;
    for (const std::string& text : arguments.entities) {
        std::ranges::copy(must_in(arguments.world, find_entities(text, {&world})),
                          std::back_inserter(entities));
    }
    if (entities.empty()) {
        arguments.json ? stele::stream_json(world, print) : stele::stream_text(world, print);
    } else if (arguments.json) {
        print_json(Value::object({{"entities", describe(world, entities)}}));
    } else {
        stele::stream_text(world, entities, print);
    }
    return success;
}

struct HashArguments : CommonArguments {
    std::string world;
    bool json = false;

    void declare(Command& command) {
        command.word("WORLD", world, "The world to read")
            .json(json)
            .help("Two worlds have the same hash when they will behave the same, whatever form "
                  "they are in.",
                  "hash slot1.stele");
    }
};

int hash(const HashArguments& arguments) {
    const std::string digits = stele::to_hex(read_world(arguments.world, arguments.limits).hash());
    arguments.json ? print_json(Value::object({{"hash", digits}})) : print(digits + '\n');
    return success;
}

struct VerifyArguments : CommonArguments {
    std::vector<std::string> files;
    bool json = false;

    void declare(Command& command) {
        command.words("FILE", files, "Worlds or journals")
            .json(json)
            .help("Goes on after a bad file, and exits with 2 if there was any.",
                  "verify saves/*.stele");
    }
};

int verify(const VerifyArguments& arguments) {
    check_standard_input(arguments.files);
    int status = success;
    std::vector<Value> files;
    for (const std::string& name : arguments.files) {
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

void declare_world_commands(Grammar& grammar) {
    grammar.add("convert", "Write a world as JSON or as a .stele file", convert);
    grammar.add("info", "Print a file's metadata, schema, counts and bytes by type", info);
    grammar.add("show", "Print a world, or some of its entities, as readable text", show);
    grammar.add("hash", "Print a world's hash", hash);
    grammar.add("verify", "Check every checksum and invariant, and every tick of a journal",
                verify);
}

} // namespace cli
