// Plays hunt without a screen: it starts or loads a game, runs it, and saves, records and checks
// it.
#include "game.hpp"
#include "options.hpp"

#include <cstdio>
#include <random>

namespace {

using hunt::Options;
using stele::Result;

constexpr int same = 0;
constexpr int different = 1;
constexpr int trouble = 2;

stele::Tick tick_of(const stele::World& world) { return world.resource<hunt::Clock>().tick; }

hunt::Input input_at(stele::Tick tick, std::string_view moves) {
    const char key = moves[tick / 30 % moves.size()];
    const auto axis = [&](char less, char more) {
        return static_cast<std::int8_t>(key == more ? 1 : key == less ? -1 : 0);
    };
    return {axis('a', 'd'), axis('s', 'w')};
}

Result<void> start_or_load(stele::World& world, const Options& options) {
    if (options.load.empty()) {
        hunt::start(world, options.seed);
        return {};
    }
    const Result<stele::Snapshot> saved = stele::load(stele::utf8_path(options.load));
    if (!saved) return saved.error();
    const Result<void> restored = world.restore(*saved);
    return restored ? restored : restored.error().within(options.load);
}

/// Opens a journal whose last tick is the world as it is now.
Result<stele::Journal> start_recording(stele::World& world, const Options& options) {
    Result<stele::Journal> journal = stele::Journal::open(
        stele::utf8_path(options.record), {.commit_every = 60,
                                           .first_tick = tick_of(world),
                                           .keep_last = options.keep_last,
                                           .metadata = {{"game", "hunt"}},
                                           .inputs_only = options.inputs_only,
                                           .existing = stele::ExistingTicks::append});
    if (!journal) return journal;
    const std::optional<stele::Tick> end = journal->status().durable;
    if (!end) {
        if (const auto first = journal->record(world.snapshot()); !first) return first.error();
        return journal;
    }
    const Result<stele::TickInfo> last = journal->info(*end);
    if (!last) return last.error();
    if (last->hash == world.snapshot().hash()) return journal;
    return stele::Error(stele::ErrorCode::invalid,
                        options.record + ": it ends with another game; record to a new file");
}

Result<int> report(const Result<stele::Comparison>& comparison) {
    if (!comparison.has_value()) return comparison.error();
    std::fputs(to_text(*comparison).c_str(), stdout);
    return comparison->mismatch ? different : comparison->agree() ? same : trouble;
}

stele::TickRange chosen_ticks(const Options& options) {
    return {options.from, options.until ? *options.until + 1 : UINT64_MAX};
}

Result<int> resimulate(stele::World& world, const stele::Play& play, const Options& options) {
    const auto journal =
        stele::Journal::open(stele::utf8_path(options.resimulate), {.read_only = true});
    if (!journal) return journal.error();
    return report(stele::resimulate(*journal, world, play, {.ticks = chosen_ticks(options)}));
}

Result<int> expand(stele::World& world, const stele::Play& play, const Options& options) {
    const auto journal =
        stele::Journal::open(stele::utf8_path(options.expand), {.read_only = true});
    if (!journal) return journal.error();
    const Result<void> written =
        stele::expand(*journal, world, play, stele::utf8_path(options.record),
                      {.ticks = chosen_ticks(options),
                       .checkpoints = options.checkpoints.value_or(stele::Checkpoints::worlds)});
    if (!written) return written.error();
    return same;
}

stele::Checkpoints checkpoints_to_keep(const Options& options) {
    using enum stele::Checkpoints;
    if (options.sync_test) return worlds;
    if (options.record.empty()) return off;
    // Their hashes would take more room than the ticks of an input journal.
    return options.checkpoints.value_or(options.inputs_only ? off : hashes);
}

Result<int> run(stele::World& world, const stele::Play& play, const Options& options) {
    if (const auto started = start_or_load(world, options); !started) return started.error();
    std::optional<stele::Journal> journal;
    if (!options.record.empty()) {
        Result<stele::Journal> started = start_recording(world, options);
        if (!started) return started.error();
        journal = std::move(*started);
    }
    const stele::Checkpoints keep = checkpoints_to_keep(options);
    stele::World twin(hunt::make_schema());
    while (tick_of(world) < options.until.value_or(1000)) {
        stele::Step step(world, keep);
        step.add(input_at(tick_of(world), options.moves));
        if (options.sync_test) {
            const auto twice = stele::sync_test(world, twin, step, play, tick_of(world) + 1);
            if (!twice.has_value() || !twice->agree()) return report(twice);
        } else {
            play(world, step);
        }
        if (!journal) continue;
        if (const auto tick = journal->record(world.snapshot(), step); !tick) return tick.error();
    }
    if (const auto closed = journal ? journal->close() : Result<void>(); !closed) {
        return closed.error();
    }

    if (!options.save.empty()) {
        const Result<void> saved =
            stele::save(world, stele::utf8_path(options.save), {{"game", "hunt"}});
        if (!saved) return saved.error();
    }
    std::printf("tick %u, %u caught, hash %s\n", world.resource<hunt::Clock>().tick,
                world.resource<hunt::Score>().caught,
                stele::to_hex(world.snapshot().hash()).c_str());
    return same;
}

} // namespace

int main(int argc, char** argv) {
    const Result<Options> options = hunt::parse_options({argv + 1, argv + argc});
    if (!options) {
        std::fprintf(stderr, "hunt: %s\n%s", options.error().message().c_str(), hunt::usage);
        return trouble;
    }
    if (options->help) return std::fputs(hunt::usage, stdout) < 0 ? trouble : same;

    hunt::Random stray{std::random_device()()};
    const stele::Play play = [&](stele::World& world, stele::Step& step) {
        hunt::play(world, step, options->bug ? &stray : nullptr, options->escape);
    };
    stele::World world(hunt::make_schema());
    const Result<int> status = !options->expand.empty()       ? expand(world, play, *options)
                               : !options->resimulate.empty() ? resimulate(world, play, *options)
                                                              : run(world, play, *options);
    if (status) return *status;
    std::fprintf(stderr, "hunt: %s\n", status.error().message().c_str());
    return status.error().code() == stele::ErrorCode::conflict ? different : trouble;
}
