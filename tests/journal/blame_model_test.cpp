#include "journal/playback.hpp"
#include "support/random_play.hpp"

namespace test::playback::blame_model {

/// A field as the plain reads of a snapshot give it.
std::optional<Value> value_in(const Snapshot& world, Entity entity,
                              const stele::BlamedField& field) {
    std::optional<Value> whole;
    if (field.role == stele::Role::resource) whole = world.resource(field.type);
    if (field.role == stele::Role::component) whole = world.get(entity, field.type);
    if (field.role == stele::Role::relation) {
        for (const stele::Pair& pair : world.pairs(field.type, entity)) {
            if (pair.target == field.target) whole = pair.payload;
        }
    }
    return whole && !field.field.empty() ? (*whole)[field.field] : whole;
}

TEST_CASE("blame and lives agree with reading every tick of a random game", "[questions]") {
    const unsigned seed = GENERATE(1U, 2U, 3U);
    const Folder folder;
    Journal journal = *Journal::open(folder / "run", {.commit_every = 0});
    World world(game_schema());
    RandomPlay play(seed);
    play.populate(world);
    std::vector<Snapshot> worlds;
    for (Tick tick = 0; tick < 30; ++tick) {
        if (tick == 22) world.restore(worlds[9]).value();
        play.play(world, 25);
        if (tick % 13 == 12) journal.resume().value();
        journal.record(worlds.emplace_back(world.snapshot())).value();
    }
    std::size_t causes = 0;
    for (int round = 0; round < 12; ++round) {
        const Tick asked = 15 + play.below(15);
        const Entities alive = worlds[asked].entities();
        const Entity entity = round == 0 ? Entity() : alive[play.below(alive.size())];
        CAPTURE(seed, asked, entity);
        const stele::Blame found = blame(journal, asked, entity).value();
        for (const stele::BlamedField& field : found.fields) {
            CAPTURE(field.type, field.field, field.target);
            const auto at = [&](Tick tick) { return value_in(worlds[tick], entity, field); };
            Tick changed = asked;
            while (changed != 0 && at(changed - 1) == at(asked)) --changed;
            REQUIRE(field.value == at(asked));
            REQUIRE((field.cause ? field.cause->tick : 0) == changed);
            if (!field.cause) continue;
            REQUIRE(field.cause->before == at(changed - 1));
            REQUIRE(field.cause->after == at(changed));
            ++causes;
        }
        if (!entity) continue;
        const std::vector<stele::Life> lived = lives(journal, entity).value().lives;
        for (Tick tick = 0; tick < worlds.size(); ++tick) {
            const auto covers = [&](const stele::Life& life) { return life.ticks.contains(tick); };
            REQUIRE(std::ranges::any_of(lived, covers) == worlds[tick].alive(entity));
        }
    }
    CHECK(causes > 10);
}

} // namespace test::playback::blame_model
