#include "inputs.hpp"

#include "console.hpp"

#include <stele/store.hpp>

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cstdio>

namespace cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* journal_on_input =
    "standard input: a journal has to be given by its file name";

/// Stops at the first byte past the limit, or as soon as the start shows that it is no world.
stele::Result<std::vector<std::byte>> read_input_bytes(std::uint64_t limit) try {
    // In pieces, since a buffer that doubles would take three times the limit to find it passed.
    std::vector<std::vector<std::byte>> pieces;
    std::uint64_t size = 0;
    while (std::feof(stdin) == 0 &&
           (size == 0 || stele::identify(pieces[0]) <= stele::FileKind::json)) {
        constexpr std::uint64_t piece_size = 1 << 20;
        std::vector<std::byte>& piece = pieces.emplace_back(
            static_cast<std::size_t>(std::min(limit - size, piece_size - 1) + 1));
        piece.resize(std::fread(piece.data(), 1, piece.size(), stdin));
        if (std::ferror(stdin) != 0) return stele::Error(stele::ErrorCode::io, "cannot read");
        size += piece.size();
        if (size > limit) {
            return stele::Error(
                stele::ErrorCode::limit,
                fmt::format("it has at least {} bytes, but the limit max_file_bytes is {}", size,
                            limit));
        }
    }
    std::vector<std::byte> bytes;
    bytes.reserve(static_cast<std::size_t>(size));
    for (std::vector<std::byte>& piece : pieces) {
        const std::vector<std::byte> taken = std::move(piece);
        bytes.insert(bytes.end(), taken.begin(), taken.end());
    }
    return bytes;
} catch (const std::bad_alloc&) {
    return stele::Error(stele::ErrorCode::limit, "there is not enough memory");
}

stele::Snapshot read_standard_input(const stele::Limits& limits) {
    const auto bytes = read_input_bytes(limits.max_file_bytes);
    if (bytes && stele::identify(*bytes) == stele::FileKind::journal) {
        throw Trouble(journal_on_input);
    }
    const stele::Result<stele::Snapshot> world =
        bytes ? stele::from_bytes(*bytes, limits) : bytes.error();
    if (!world) throw Trouble(explain(world.error().within("standard input")));
    return *world;
}

/// Damage to the tick itself is for the command to find, if it matters.
void require_tick(const stele::Journal& journal, stele::Tick tick) {
    const stele::Result<stele::TickInfo> held = journal.info(tick);
    if (!held && held.error().code() == stele::ErrorCode::not_found) must(held);
}

stele::Snapshot last_world(const stele::Journal& journal, const std::string& name) {
    const stele::TickRange ticks = must(journal.ticks());
    if (ticks.empty()) throw Trouble(name + ": the journal has no ticks");
    return must(journal.at(ticks.end - 1));
}

stele::Snapshot checkpoint_world(const stele::Journal& journal, const std::string& name,
                                 stele::Tick tick, std::string_view label) {
    std::string labels;
    for (const stele::Checkpoint& checkpoint : must(journal.checkpoints(tick))) {
        labels += (labels.empty() ? "" : ", ") + checkpoint.label;
        if (checkpoint.label != label) continue;
        if (checkpoint.world) return *checkpoint.world;
        throw Trouble(fmt::format("{}: only the hash of the checkpoint \"{}\" was kept at tick {}; "
                                  "`stele log --checkpoints` shows it",
                                  name, label, tick));
    }
    throw Trouble(fmt::format("{}: tick {} has no checkpoint \"{}\"; it has {}", name, tick, label,
                              labels.empty() ? "none" : labels));
}

} // namespace

bool is_journal(const std::string& name) {
    // Looking into a pipe would use it up.
    std::error_code ignored;
    return name != "-" && fs::is_regular_file(name, ignored) &&
           must(stele::identify_file(name)) == stele::FileKind::journal;
}

stele::Journal read_journal(const std::string& name, const stele::Limits& limits) {
    if (name == "-") throw Trouble(journal_on_input);
    if (journal_before_at(name)) {
        throw Trouble(name + ": this command takes a whole journal; choose ticks with its options");
    }
    return must(stele::Journal::open(name, {.read_only = true, .limits = limits}));
}

std::optional<std::uint64_t> parse_number(std::string_view text) {
    std::uint64_t number = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return number;
}

stele::Tick find_tick(const stele::Journal& journal, std::string_view text) {
    if (const auto number = parse_number(text)) return *number;
    return must(journal.tick_of(text));
}

stele::TickRange chosen_ticks(const stele::Journal& journal, const Arguments& arguments,
                              bool strict) {
    stele::TickRange ticks{0, UINT64_MAX};
    if (arguments.last) {
        const auto count = parse_number(*arguments.last);
        if (!count || *count == 0) {
            throw Trouble(
                fmt::format("--last takes a number from 1 up, not \"{}\"", *arguments.last));
        }
        ticks.first = must(journal.last(*count)).first;
    }
    const auto named = [&](const std::string& text) {
        const stele::Tick tick = find_tick(journal, text);
        if (strict) require_tick(journal, tick);
        return std::min(tick, UINT64_MAX - 1);
    };
    if (arguments.from) ticks.first = named(*arguments.from);
    if (arguments.to) ticks.end = named(*arguments.to) + 1;
    if (ticks.empty()) throw Trouble("--from is after --to");
    return ticks;
}

double parse_tolerance(std::string_view text) {
    double number = -1;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    if (error == std::errc{} && end == text.data() + text.size() && number >= 0) return number;
    throw Trouble(fmt::format("--tolerance takes a number from 0 up, not \"{}\"", text));
}

std::optional<std::vector<stele::TickMark>> marks_or_complaint(const stele::Journal& journal) {
    stele::Result<std::vector<stele::TickMark>> marks = journal.marks();
    if (marks || marks.error().code() != stele::ErrorCode::damaged) return must(std::move(marks));
    complain(marks.error().message());
    return std::nullopt;
}

stele::Entity parse_entity(const std::string& text) {
    if (const std::optional<stele::Entity> entity = stele::Entity::parse(text)) return *entity;
    throw Trouble(
        fmt::format("\"{}\" is not an entity; write one as INDEXvGENERATION, such as 12v0", text));
}

std::optional<std::string> journal_before_at(const std::string& name) {
    std::error_code ignored;
    if (fs::exists(name, ignored)) return std::nullopt;
    // Both a path and a mark can have an @ of their own.
    for (std::size_t at = name.rfind('@'); at != std::string::npos && at != 0;
         at = name.rfind('@', at - 1)) {
        if (fs::is_regular_file(name.substr(0, at), ignored)) return name.substr(0, at);
    }
    return std::nullopt;
}

stele::Snapshot read_world(const std::string& name, const stele::Limits& limits) {
    if (name == "-") return read_standard_input(limits);
    if (is_journal(name)) return last_world(read_journal(name, limits), name);
    const std::optional<std::string> path = journal_before_at(name);
    if (!path) return must(stele::load(name, {.limits = limits}));
    const stele::Journal journal = read_journal(*path, limits);
    const std::string_view place = std::string_view(name).substr(path->size() + 1);
    const std::size_t colon = place.find(':');
    const std::string_view tick = place.substr(0, colon);
    if (colon == std::string_view::npos || journal.tick_of(place) ||
        (!parse_number(tick) && !journal.tick_of(tick))) {
        return must(journal.at(find_tick(journal, place)));
    }
    return checkpoint_world(journal, *path, find_tick(journal, tick), place.substr(colon + 1));
}

void check_standard_input(const std::vector<std::string>& names) {
    if (std::ranges::count(names, "-") > 1) {
        throw Trouble("standard input (-) can be read only once");
    }
}

} // namespace cli
