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

stele::Snapshot read_standard_input() {
    std::vector<std::byte> bytes;
    std::array<std::byte, 65536> chunk{};
    while (const std::size_t got = std::fread(chunk.data(), 1, chunk.size(), stdin)) {
        bytes.insert(bytes.end(), chunk.data(), chunk.data() + got);
    }
    if (std::ferror(stdin) != 0) throw Trouble("standard input: cannot read");
    if (stele::identify(bytes) == stele::FileKind::journal) throw Trouble(journal_on_input);
    stele::Result<stele::Snapshot> world = stele::from_bytes(bytes);
    if (!world) throw Trouble(world.error().within("standard input").message());
    return *world;
}

} // namespace

bool is_journal(const std::string& name) {
    // Looking into a pipe would use it up.
    std::error_code ignored;
    return name != "-" && fs::is_regular_file(name, ignored) &&
           must(stele::identify_file(name)) == stele::FileKind::journal;
}

stele::Journal read_journal(const std::string& name) {
    if (name == "-") throw Trouble(journal_on_input);
    return must(stele::Journal::open(name, {.read_only = true}));
}

stele::Tick parse_tick(const std::string& journal, std::string_view text) {
    stele::Tick tick = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), tick);
    if (error != std::errc{} || end != text.data() + text.size()) {
        throw Trouble(fmt::format("{}: \"{}\" is not a tick number", journal, text));
    }
    return tick;
}

stele::Snapshot read_world(const std::string& name) {
    if (name == "-") return read_standard_input();
    if (is_journal(name)) {
        const stele::Journal journal = read_journal(name);
        const stele::TickRange ticks = must(journal.ticks());
        if (ticks.empty()) throw Trouble(name + ": the journal has no ticks");
        return must(journal.at(ticks.end - 1));
    }
    // A file whose own name has an @ wins.
    const std::size_t at = name.rfind('@');
    std::error_code ignored;
    if (at == std::string::npos || fs::exists(name, ignored) ||
        !fs::exists(name.substr(0, at), ignored)) {
        return must(stele::load(name));
    }
    const std::string path = name.substr(0, at);
    const stele::Journal journal = read_journal(path);
    return must(journal.at(parse_tick(path, std::string_view(name).substr(at + 1))));
}

void check_standard_input(const std::vector<std::string>& names) {
    if (std::ranges::count(names, "-") > 1) {
        throw Trouble("standard input (-) can be read only once");
    }
}

} // namespace cli
