// Plays hunt without a screen: it starts or loads a game, runs it, and saves and records it.
#include "game.hpp"

#include <charconv>
#include <cstdio>

namespace {

constexpr const char* usage = R"(usage: hunt [OPTION VALUE]...
  --until TICK      play until the clock reads this (1000)
  --seed N          of a new game (1)
  --load FILE       go on from this save
  --save FILE       save at the end
  --record JOURNAL  append every tick and its input
  --moves KEYS      the player's keys, of w, a, s, d and . for none; each is held for 30 ticks,
                    and they repeat (ddwwaass)
)";

struct Options {
    std::uint64_t until = 1000;
    std::uint64_t seed = 1;
    std::string load;
    std::string save;
    std::string record;
    std::string moves = "ddwwaass";
};

bool parse_number(std::string_view text, std::uint64_t& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size();
}

bool parse_option(std::string_view name, std::string_view value, Options& options) {
    if (name == "--until") return parse_number(value, options.until) && options.until <= UINT32_MAX;
    if (name == "--seed") return parse_number(value, options.seed);
    if (name == "--moves" && value.find_first_not_of("wasd.") != std::string_view::npos) {
        return false;
    }
    for (const auto& [known, text] : {std::pair("--load", &options.load),
                                      {"--save", &options.save},
                                      {"--record", &options.record},
                                      {"--moves", &options.moves}}) {
        if (name == known) return !(*text = value).empty();
    }
    return false;
}

hunt::Input input_at(std::uint32_t tick, std::string_view moves) {
    const char key = moves[tick / 30 % moves.size()];
    const auto axis = [&](char less, char more) {
        return static_cast<std::int8_t>(key == more ? 1 : key == less ? -1 : 0);
    };
    return {axis('a', 'd'), axis('s', 'w')};
}

/// Opens a journal whose last tick is the world as it is now.
stele::Result<stele::Journal> start_recording(stele::World& world, const std::string& path) {
    stele::Result<stele::Journal> journal = stele::Journal::open(path, {.commit_every = 60});
    if (!journal) return journal;
    const stele::Result<stele::TickRange> ticks = journal->ticks();
    if (!ticks) return ticks.error();
    if (ticks->empty()) {
        if (const auto first = journal->record(world.snapshot()); !first) return first.error();
        return journal;
    }
    const stele::Result<stele::TickInfo> last = journal->info(ticks->end - 1);
    if (!last) return last.error();
    if (last->hash == world.snapshot().hash()) return journal;
    return stele::Error(stele::ErrorCode::invalid,
                        path + ": it ends with another game; record to a new file");
}

stele::Result<void> play(const Options& options) {
    stele::World world(hunt::make_schema());
    if (options.load.empty()) {
        hunt::start(world, options.seed);
    } else {
        const stele::Result<stele::Snapshot> saved = stele::load(options.load);
        if (!saved) return saved.error();
        if (const auto restored = world.restore(*saved); !restored) {
            return restored.error().within(options.load);
        }
    }

    std::optional<stele::Journal> journal;
    if (!options.record.empty()) {
        stele::Result<stele::Journal> started = start_recording(world, options.record);
        if (!started) return started.error();
        journal = std::move(*started);
    }
    while (world.resource<hunt::Clock>().tick < options.until) {
        const hunt::Input input = input_at(world.resource<hunt::Clock>().tick, options.moves);
        hunt::step(world, input);
        if (!journal) continue;
        if (const auto tick = journal->record(world.snapshot(), input); !tick) return tick.error();
    }
    if (auto closed = journal ? journal->close() : stele::Result<void>(); !closed) return closed;

    if (!options.save.empty()) {
        if (auto saved = stele::save(world, options.save, {{"game", "hunt"}}); !saved) return saved;
    }
    std::printf("tick %u, %u caught, hash %s\n", world.resource<hunt::Clock>().tick,
                world.resource<hunt::Score>().caught,
                stele::to_hex(world.snapshot().hash()).c_str());
    return {};
}

} // namespace

int main(int argc, char** argv) {
    Options options;
    for (int i = 1; i < argc; i += 2) {
        if (std::string_view(argv[i]) == "--help") return std::fputs(usage, stdout) < 0 ? 2 : 0;
        if (i + 1 < argc && parse_option(argv[i], argv[i + 1], options)) continue;
        std::fprintf(stderr, "hunt: bad option or value: %s\n%s", stele::printable(argv[i]).c_str(),
                     usage);
        return 2;
    }
    const stele::Result<void> played = play(options);
    if (!played) std::fprintf(stderr, "hunt: %s\n", played.error().message().c_str());
    return played ? 0 : 2;
}
