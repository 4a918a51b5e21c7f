#include "formats/hash_list.hpp"
#include "formats/museum.hpp"

namespace test::museum {
namespace {

namespace fs = std::filesystem;
using stele::Entity;
using stele::Snapshot;
using stele::World;

const stele::Metadata notes{{"title", "Opening day"}, {"bytes", std::string("\0\xFF", 2)}};

World opened(std::uint32_t version = 1) {
    World world(schema(version));
    start(world);
    return world;
}

/// With a change of every kind.
Snapshot renovated() {
    stele::Schema types = schema(2);
    types.extend(stele::Schema::for_module("cafe", 1).resource("Menu", stele::TypeKind::string))
        .value();
    World world(types);
    start(world);
    world.edit_resource<Day>().number = 9;
    world.edit<Exhibit>(vase)->tours["short"] = {vase};
    world.edit<Mosaic>(mosaic)->tiles.edit(37) = 8;
    world.remove<Lit>(hall);
    world.add(guard, "Alarm");
    world.spawn(std::string("Bench"), stele::PairTo<Inside>(hall));
    world.despawn(Entity(5, 0));
    world.despawn(world.spawn());
    world.relation<Inside>().move(vase, hall, {.in_sources = 0});
    auto admires = world.relation<Admires>();
    admires.edit(guard, guard)->amount = 5;
    admires.remove(guard, vase);
    admires.add(guard, vase, {0.75F});
    world.relation<Guards>().remove(guard, mosaic);
    return world.snapshot();
}

/// Several blocks, trees of two levels, halved ranges, and one source's pairs on several pages.
Snapshot crowded() {
    World world = opened();
    const std::vector<Entity> crates = world.spawn_many(40'000, Crate{});
    for (std::size_t i = 0; i < crates.size(); ++i) {
        if (i < 2500) world.relation<Catalogues>().add(guard, crates[i]);
        if (i % 1000 == 999) world.edit<Crate>(crates[i])->stamps[3] = i;
        if (i % 9000 == 8999) world.despawn(crates[i]);
    }
    world.edit<Mosaic>(mosaic)->tiles.resize(40'000);
    return world.snapshot();
}

void play_days(World& world, stele::Journal& journal, std::uint32_t days) {
    while (days-- != 0) {
        const std::uint32_t day = world.resource<Day>().number;
        stele::Step step(world, static_cast<stele::Checkpoints>(day % 3));
        if (day % 2 == 0) step.add(Nudge{0.5F, vase}).add(Nudge{-2, guard}, 3);
        play(world, step);
        (void)journal.record(world.snapshot(), step).value();
    }
}

/// The ticks 102 to 112 and 120 to 126. The schema changes at 124.
void write_journal(const fs::path& folder) {
    World world = opened();
    stele::Journal journal =
        *stele::Journal::open(folder / "run.journal", {.first_tick = 100, .metadata = notes});
    (void)journal.record(world.snapshot()).value();
    play_days(world, journal, 4);
    journal.mark("tour").value();
    journal.flush().value();
    // What a crash would leave now.
    fs::copy_file(folder / "run.journal", folder / "crashed.journal");
    fs::copy_file(folder / "run.journal-wal", folder / "crashed.journal-wal");
    play_days(world, journal, 8);
    journal.mark("tour").value();
    journal.resume(120).value();
    play_days(world, journal, 4);
    journal.mark("f\xC3\xAAte", 121).value();
    World later(schema(2));
    later.restore(world.snapshot()).value();
    play_days(later, journal, 3);
    journal.trim({102, UINT64_MAX}).value();
    journal.close().value();
}

/// Two sides that moved the guard to different places, and the choice of theirs.
void write_merge(const fs::path& folder, const Snapshot& base) {
    const auto side = [&](const char* name, float x) {
        World world(schema());
        world.restore(base).value();
        world.edit<Spot>(guard)->x = x;
        stele::save(world, folder / name).value();
        return world.snapshot();
    };
    const Snapshot ours = side("ours.stele", 1);
    const Snapshot theirs = side("theirs.stele", 2);
    const stele::Merge merged = *stele::merge(base, ours, theirs, {.prefer = stele::Side::theirs});
    stele::save_text(to_json(merged), folder / "merge.json").value();
}

} // namespace

void write_files(const fs::path& folder) {
    formats::HashList files(folder);
    const Snapshot first = opened().snapshot().with_metadata(notes);
    const Snapshot second = renovated();
    files.keep("world.stele", first);
    files.keep("world.json", first);
    files.keep("later.stele", second);
    files.keep("large.stele", crowded());
    files.keep("empty.stele", {});
    stele::save_text(to_json(diff(first, second)), folder / "diff.json").value();
    write_merge(folder, first);
    write_journal(folder);
    files.list_journal("run.journal");
    files.write();

    stele::SaveSlots slots(folder / "slots");
    slots.save(long_slot, Snapshot()).value();
    slots.save(odd_slot, first).value();
    slots.save(odd_slot, second, std::array{std::byte{1}, std::byte{2}}).value();
}

} // namespace test::museum
