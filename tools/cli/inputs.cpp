#include "inputs.hpp"

#include "console.hpp"

#include <stele/show.hpp>
#include <stele/store.hpp>

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

namespace cli {
namespace {

namespace fs = std::filesystem;

constexpr const char* journal_on_input =
    "standard input: a journal has to be given by its file name";

/// Stops at the first byte past the limit, or as soon as the start shows that it is neither JSON
/// nor a save.
stele::Result<std::string> read_stream(std::FILE* stream, std::uint64_t limit) try {
    // In pieces, since a buffer that doubles would take three times the limit to find it passed.
    std::vector<std::string> pieces;
    std::uint64_t size = 0;
    while (std::feof(stream) == 0 &&
           (size == 0 ||
            stele::identify(std::as_bytes(std::span(pieces[0]))) <= stele::FileKind::json)) {
        constexpr std::uint64_t piece_size = 1 << 20;
        std::string& piece = pieces.emplace_back(
            static_cast<std::size_t>(std::min(limit - size, piece_size - 1) + 1), '\0');
        piece.resize(std::fread(piece.data(), 1, piece.size(), stream));
        if (std::ferror(stream) != 0) return stele::Error(stele::ErrorCode::io, "cannot read");
        size += piece.size();
        if (size > limit) {
            return stele::Error(
                stele::ErrorCode::limit,
                fmt::format("it has at least {} bytes, but the limit max_file_bytes is {}", size,
                            limit));
        }
    }
    std::string bytes;
    bytes.reserve(static_cast<std::size_t>(size));
    for (std::string& piece : pieces) bytes += std::string(std::move(piece));
    return bytes;
} catch (const std::bad_alloc&) {
    return stele::Error(stele::ErrorCode::limit, "there is not enough memory");
}

/// Damage to the tick itself is for the command to find, if it matters.
void require_tick(const stele::Journal& journal, stele::Tick tick) {
    const stele::Result<stele::TickInfo> held = journal.info(tick);
    if (!held && held.error().code() == stele::ErrorCode::not_found) must(held);
}

stele::Snapshot checkpoint_world(const stele::Journal& journal, const std::string& name,
                                 stele::Tick tick, std::string_view label) {
    std::string labels;
    for (const stele::Checkpoint& checkpoint : must(journal.checkpoints(tick))) {
        labels += (labels.empty() ? "" : ", ") + checkpoint.label;
        if (checkpoint.label != label) continue;
        if (checkpoint.world) return *checkpoint.world;
        // If the tick has no world either, its error says how to get both.
        must(journal.at(tick));
        throw Trouble(fmt::format("{}: only the hash of the checkpoint \"{}\" was kept at tick {}; "
                                  "`stele log --checkpoints` shows it",
                                  name, label, tick));
    }
    throw Trouble(fmt::format("{}: tick {} has no checkpoint \"{}\"; it has {}", name, tick, label,
                              labels.empty() ? "none" : labels));
}

} // namespace

stele::Snapshot last_world(const stele::Journal& journal, const std::string& name) {
    const stele::TickRange ticks = must(journal.ticks());
    if (ticks.empty()) throw Trouble(name + ": the journal has no ticks");
    return must(journal.at(ticks.end - 1));
}

stele::Tick last_stored_tick(const stele::Journal& journal) {
    std::vector<stele::TickRange> ranges = must(journal.ranges());
    std::ranges::reverse(ranges);
    for (const stele::TickRange range : ranges) {
        for (stele::Tick tick = range.end; tick-- > range.first;) {
            const stele::Result<stele::TickInfo> info = journal.info(tick);
            if (!info || info->has_world) return tick;
        }
    }
    return ranges.empty() ? 0 : ranges[0].end - 1;
}

bool is_journal(const std::string& name) {
    // Looking into a pipe would use it up.
    std::error_code ignored;
    return name != "-" && fs::is_regular_file(stele::utf8_path(name), ignored) &&
           must(stele::identify_file(stele::utf8_path(name))) == stele::FileKind::journal;
}

stele::Journal read_journal_quietly(const std::string& name, const stele::Limits& limits) {
    if (name == "-") throw Trouble(journal_on_input);
    if (journal_before_at(name)) {
        throw Trouble(name + ": this command takes a whole journal; choose ticks with its options");
    }
    return must(
        stele::Journal::open(stele::utf8_path(name), {.read_only = true, .limits = limits}));
}

stele::Journal read_journal(const std::string& name, const stele::Limits& limits) {
    stele::Journal journal = read_journal_quietly(name, limits);
    if (const std::optional<stele::Error> flaw = journal.flaw()) complain(flaw->message());
    return journal;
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

stele::TickRange chosen_ticks(const stele::Journal& journal, const RangeArguments& range,
                              bool strict) {
    stele::TickRange ticks{0, UINT64_MAX};
    if (range.last) {
        const auto count = parse_number(*range.last);
        if (!count || *count == 0) {
            throw Trouble(fmt::format("--last takes a number from 1 up, not \"{}\"", *range.last));
        }
        ticks.first = must(journal.last(*count)).first;
    }
    const auto named = [&](const std::string& text) {
        const stele::Tick tick = find_tick(journal, text);
        if (strict) require_tick(journal, tick);
        return std::min(tick, UINT64_MAX - 1);
    };
    if (range.from) ticks.first = named(*range.from);
    if (range.to) ticks.end = named(*range.to) + 1;
    if (ticks.empty()) throw Trouble("--from is after --to");
    return ticks;
}

double parse_tolerance(std::string_view text) {
    // The tool keeps the C locale. `strtod` would also take spaces, a plus and hex.
    const std::string whole(text);
    char* end = nullptr;
    const double number = std::strtod(whole.c_str(), &end);
    const bool decimal = !text.empty() && text.find_first_not_of("0123456789.eE+-") == text.npos &&
                         text[0] != '+' && std::isfinite(number);
    if ((decimal || text == "inf") && *end == '\0' && number >= 0) return number;
    throw Trouble(fmt::format("--tolerance takes a number from 0 up, not \"{}\"", text));
}

std::optional<std::vector<stele::TickMark>> marks_or_complaint(const stele::Journal& journal) {
    stele::Result<std::vector<stele::TickMark>> marks = journal.marks();
    if (marks || marks.error().code() != stele::ErrorCode::damaged) return must(std::move(marks));
    complain(marks.error().message());
    return std::nullopt;
}

std::optional<std::string> journal_before_at(const std::string& name) {
    std::error_code ignored;
    if (fs::exists(stele::utf8_path(name), ignored)) return std::nullopt;
    // Both a path and a mark can have an @ of their own.
    for (std::size_t at = name.rfind('@'); at != std::string::npos && at != 0;
         at = name.rfind('@', at - 1)) {
        if (fs::is_regular_file(stele::utf8_path(name.substr(0, at)), ignored)) {
            return name.substr(0, at);
        }
    }
    return std::nullopt;
}

stele::Snapshot read_world(const std::string& name, const stele::Limits& limits) {
    if (name == "-") return read_source(name, limits).world;
    if (is_journal(name)) return last_world(read_journal(name, limits), name);
    const std::optional<std::string> path = journal_before_at(name);
    if (!path) return must(stele::load(stele::utf8_path(name), {.limits = limits, .threads = 0}));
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

std::string shown_name(const std::string& name) { return name == "-" ? "standard input" : name; }

std::string read_text(const std::string& name, const stele::Limits& limits) {
    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(
        name == "-" ? nullptr : std::fopen(name.c_str(), "rb"), std::fclose);
    if (name != "-" && file == nullptr) {
        throw Trouble(name + (errno == ENOENT
                                  ? ": no such file"
                                  : ": cannot open: " + std::generic_category().message(errno)));
    }
    return must_in(name, read_stream(file == nullptr ? stdin : file.get(), limits.max_file_bytes));
}

Source read_source(const std::string& name, const stele::Limits& limits) {
    if (name != "-" && (is_journal(name) || journal_before_at(name))) {
        return {read_world(name, limits), stele::FileKind::binary};
    }
    return parse_source(read_text(name, limits), name, limits);
}

Source parse_source(std::string_view text, const std::string& name, const stele::Limits& limits) {
    const std::span<const std::byte> bytes = std::as_bytes(std::span(text));
    const stele::FileKind form = stele::identify(bytes);
    if (name == "-" && form == stele::FileKind::journal) throw Trouble(journal_on_input);
    return {must_in(name, stele::from_bytes(bytes, limits)), form};
}

std::optional<stele::Entity> entt_entity(std::string_view text, const stele::Snapshot& world) {
    if (!text.starts_with(entt_prefix)) return std::nullopt;
    const std::optional<std::uint64_t> id = parse_number(text.substr(entt_prefix.size()));
    return id ? from_entt_id(world, *id) : std::nullopt;
}

stele::Result<std::vector<stele::Entity>>
find_entities(const std::string& text, std::initializer_list<const stele::Snapshot*> worlds) {
    std::optional<stele::Entity> id = stele::Entity::parse(text);
    for (const stele::Snapshot* world : worlds) {
        if (!id) id = entt_entity(text, *world);
    }
    std::set<stele::Entity> found;
    std::string advice;
    for (const stele::Snapshot* world : worlds) {
        if (id && world->alive(*id)) return std::vector{*id};
        for (const stele::Entity entity : world->entities()) {
            if (id && entity.index() == id->index()) {
                advice = "; its slot holds " + to_string(entity);
            }
            if (!id && !text.empty() && name_of(*world, entity) == text) found.insert(entity);
        }
    }
    if (!found.empty()) return std::vector(found.begin(), found.end());
    return stele::Error(stele::ErrorCode::not_found,
                        id ? text + " is not alive" + advice
                           : fmt::format("\"{}\" is not an entity or the name of one; write one as "
                                         "INDEXvGENERATION, such as 12v0",
                                         text));
}

void check_standard_input(const std::vector<std::string>& names) {
    if (std::ranges::count(names, "-") > 1) {
        throw Trouble("standard input (-) can be read only once");
    }
}

} // namespace cli
