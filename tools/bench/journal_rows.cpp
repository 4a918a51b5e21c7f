// A recording in which, each tick, one float changes in a scattered hundredth of the entities.
#include "ours.hpp"
#include "rows.hpp"

#include <numeric>

namespace bench {

namespace {

struct Recording {
    Recording(const Setup& setup, std::size_t count)
        : ours(setup.entities), path(setup.folder / "run.journal") {
        std::filesystem::remove(path);
        stele::Journal journal = must(stele::Journal::open(path, {.commit_every = 60}));
        for (std::size_t tick = 0; tick < count; ++tick) {
            // One from each hundred, so that none is taken twice.
            for (std::size_t first = 0; first + 100 <= setup.entities; first += 100) {
                const std::size_t i = first + below(100, mix(tick, first));
                ours.world.edit<Position>(ours.ids[i])->x += around(1, mix(tick, i, 1));
            }
            must(journal.record(ours.world.snapshot()));
        }
        for (stele::Tick tick = 0; tick < count; ++tick) ticks.push_back(must(journal.info(tick)));
        must(journal.close());
    }

    /// The end of the longest run of deltas.
    [[nodiscard]] const stele::TickInfo& worst() const {
        const stele::TickInfo* found = ticks.data();
        std::uint64_t most = 0;
        std::uint64_t run = 0;
        for (const stele::TickInfo& tick : ticks) {
            run = tick.keyframe ? 0 : run + tick.bytes;
            if (run > most) found = &tick;
            most = std::max(most, run);
        }
        return *found;
    }

    Ours ours;
    std::filesystem::path path;
    std::vector<stele::TickInfo> ticks;
};

Measured tick_size(const Setup& setup) {
    const Recording recording(setup, 11);
    std::vector<double> sizes;
    for (const stele::TickInfo& tick : recording.ticks) {
        if (!tick.keyframe) sizes.push_back(static_cast<double>(tick.bytes));
    }
    const std::size_t changed = setup.entities / 100;
    return {median(sizes), static_cast<double>(changed)};
}

/// Both sides start from a closed file and end with the same world, live.
Measured seek(const Setup& setup) {
    const Recording recording(setup, setup.ticks);
    const stele::Tick tick = recording.worst().tick;
    const auto from_journal = [&] {
        return must(must(stele::Journal::open(recording.path, {.read_only = true})).at(tick));
    };
    const std::filesystem::path file = setup.folder / "worst.stele";
    must(stele::save(from_journal(), file));
    const auto restore = [](const std::function<stele::Snapshot()>& read) {
        stele::World world(reference_schema());
        return Sample{time([&] { must(world.restore(read())); }), world.snapshot().hash()};
    };
    return compare(
        setup, [&] { return restore(from_journal); },
        [&] { return restore([&] { return must(stele::load(file)); }); });
}

} // namespace

Rows journal_rows() {
    return {
        {"Journal tick", "changed entities", 4.6, tick_size, Unit::bytes, true},
        {"Seek to the worst tick", "a load", 3, seek},
    };
}

} // namespace bench
