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

} // namespace

bool is_journal(const std::string& name) {
    // Looking into a pipe would use it up.
    std::error_code ignored;
    return name != "-" && fs::is_regular_file(name, ignored) &&
           must(stele::identify_file(name)) == stele::FileKind::journal;
}

stele::Journal read_journal(const std::string& name, const stele::Limits& limits) {
    if (name == "-") throw Trouble(journal_on_input);
    return must(stele::Journal::open(name, {.read_only = true, .limits = limits}));
}

stele::Tick parse_tick(const std::string& journal, std::string_view text) {
    stele::Tick tick = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), tick);
    if (error != std::errc{} || end != text.data() + text.size()) {
        throw Trouble(fmt::format("{}: \"{}\" is not a tick number", journal, text));
    }
    return tick;
}

stele::Snapshot read_world(const std::string& name, const stele::Limits& limits) {
    if (name == "-") return read_standard_input(limits);
    if (is_journal(name)) {
        const stele::Journal journal = read_journal(name, limits);
        const stele::TickRange ticks = must(journal.ticks());
        if (ticks.empty()) throw Trouble(name + ": the journal has no ticks");
        return must(journal.at(ticks.end - 1));
    }
    // A file whose own name has an @ wins.
    const std::size_t at = name.rfind('@');
    std::error_code ignored;
    if (at == std::string::npos || fs::exists(name, ignored) ||
        !fs::exists(name.substr(0, at), ignored)) {
        return must(stele::load(name, {.limits = limits}));
    }
    const std::string path = name.substr(0, at);
    const stele::Journal journal = read_journal(path, limits);
    return must(journal.at(parse_tick(path, std::string_view(name).substr(at + 1))));
}

void check_standard_input(const std::vector<std::string>& names) {
    if (std::ranges::count(names, "-") > 1) {
        throw Trouble("standard input (-) can be read only once");
    }
}

} // namespace cli
