#include "merge/random_worlds.hpp"
#include "support/catch.hpp"
#include "support/random_play.hpp"

namespace test::merge_model {

using stele::Entity;
using stele::Side;
using stele::Snapshot;
using stele::World;

template <class Edit> Snapshot after(const Snapshot& start, const Edit& edit) {
    World world(game_schema());
    world.restore(start).value();
    edit(world);
    return world.snapshot();
}

Snapshot played(const Snapshot& start, RandomPlay play, unsigned skip, std::size_t operations) {
    while (skip-- != 0) play.below(2);
    return after(start, [&](World& world) { play.play(world, operations); });
}

/// Also for a handle that is in a map's key, or in an event.
bool mentions_dead(const Snapshot& world, Entity handle) {
    const std::string json = to_json(world);
    return !world.alive(handle) &&
           json.substr(0, json.find("\"layout\"")).find('"' + to_string(handle) + '"') !=
               std::string::npos;
}

void check_merge(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs, Side prefer) {
    REQUIRE(stele::merge(base, ours, theirs, {.prefer = prefer, .follow_renumbered = true}));
    const auto merged = stele::merge(base, ours, theirs, {.prefer = prefer});
    if (!merged) FAIL(failure(merged) << to_json(base) << to_json(ours) << to_json(theirs));
    REQUIRE(merged->world);
    REQUIRE(stele::verify(*merged->world));
    for (const Entity entity : merged->world->entities()) {
        if (base.alive(entity) ||
            (!mentions_dead(ours, entity) && !mentions_dead(theirs, entity))) {
            continue;
        }
        FAIL(to_string(entity) << " was revived" << to_json(base) << to_json(ours)
                               << to_json(theirs));
    }
    // The same choices, made one by one in the file, as they come to light.
    stele::MergeOptions options;
    stele::Merge again = *stele::merge(base, ours, theirs);
    REQUIRE(again.world.has_value() == again.conflicts.empty());
    for (int round = 0; !again.world && round < 20; ++round) {
        for (stele::Conflict& conflict : again.conflicts) conflict.decision = prefer;
        options.decisions = *stele::decisions_from_json(to_json(again));
        again = *stele::merge(base, ours, theirs, options);
    }
    REQUIRE(again.world);
    REQUIRE(again.world->hash() == merged->world->hash());
}

/// The same types and modules, all at version 0.
stele::Schema unversioned(const stele::Schema& schema) {
    stele::Schema plain;
    for (const auto& entry : schema.modules()) {
        plain.extend(stele::Schema::for_module(entry.first, 0)).value();
    }
    using enum stele::Role;
    for (const stele::Role role : {component, relation, resource, reader}) {
        for (const stele::Declaration* type : schema.declarations(role)) {
            plain.declare(*type).value();
        }
    }
    return plain;
}

TEST_CASE("a side that changed nothing, or only something else, leaves the other's world exact",
          "[merge]") {
    const unsigned seed = GENERATE(1U, 2U, 3U, 5U, 6U, 7U);
    RandomPlay play(seed);
    const Snapshot base = after({}, [&](World& world) { play.populate(world); });
    const auto late = [](const Snapshot& start) {
        return after(start, [](World& world) { world.edit_resource<Clock>().turn = 999; });
    };
    for (unsigned round = 0; round < 5; ++round) {
        CAPTURE(seed, round);
        const Snapshot x = after(played(base, play, round, 1 + round * 20), [&](World& world) {
            world.edit_resource<Clock>().turn =
                static_cast<std::uint32_t>(base.resource("Clock")["turn"].as_uint());
        });
        CHECK(stele::merge(base, x, base)->world->hash() == x.hash());
        CHECK(stele::merge(base, base, x)->world->hash() == x.hash());
        CHECK(to_json(stele::diff(*stele::merge(base, x, x)->world, x)) ==
              to_json(stele::diff(x, x)));
        CHECK(to_json(stele::diff(*stele::merge(base, x, late(base))->world, late(x))) ==
              to_json(stele::diff(x, x)));
        CHECK(to_json(stele::diff(*stele::merge(base, late(base), x)->world, late(x))) ==
              to_json(stele::diff(x, x)));
    }
}

TEST_CASE("merging disjoint edits keeps both", "[merge]") {
    const unsigned seed = GENERATE(1U, 2U, 3U, 5U, 6U, 7U);
    RandomPlay play(seed);
    const Snapshot base = after({}, [&](World& world) { play.populate(world); });
    const Entities all = base.entities();
    // Each side has its own fields of every entity, and the pairs and tags of half of them.
    const auto edit = [&](World& world, std::size_t side) {
        RandomPlay dice(seed + static_cast<unsigned>(side));
        for (std::size_t i = 0; i < all.size(); ++i) {
            const auto number = static_cast<float>(dice.below(100));
            if (auto* at = world.edit<Position>(all[i])) (side == 0 ? at->x : at->y) = number;
            if (auto* bag = world.edit<Bag>(all[i])) bag->coins[side == 0 ? "ours" : "theirs"] = 1;
            const Entity other = all[dice.below(all.size())];
            if (i % 2 != side || other == all[i]) continue;
            if (!world.remove<Frozen>(all[i])) world.add<Frozen>(all[i]);
            if (!world.relation<Likes>().remove(all[i], other)) {
                world.relation<Likes>().add(all[i], other, Likes{number});
            }
        }
    };
    const Snapshot ours = after(base, [&](World& world) { edit(world, 0); });
    const Snapshot theirs = after(base, [&](World& world) { edit(world, 1); });
    const stele::Merge merged = *stele::merge(base, ours, theirs);
    REQUIRE(to_text(merged).empty());
    CHECK(to_text(stele::diff(*merged.world, after(ours, [&](World& world) { edit(world, 1); }),
                              {.ignore_layout = true}))
              .empty());
}

TEST_CASE("any merge of two games verifies and revives no handle", "[merge]") {
    for (unsigned seed = 1; seed < 12; seed += 2) {
        CAPTURE(seed);
        RandomPlay play(seed);
        const Snapshot base = after({}, [&](World& world) { play.populate(world); });
        check_merge(base, played(base, play, 0, 40), played(base, play, 1, 40),
                    seed % 4 == 1 ? Side::ours : Side::theirs);
    }
}

TEST_CASE("so does a merge of any three worlds, also across schemas", "[merge]") {
    for (unsigned seed = 0; seed < 120; ++seed) {
        CAPTURE(seed);
        RandomWorlds random(seed);
        const stele::Schema schema = unversioned(random.schema());
        const auto later = [&] { return unversioned(random.later(schema)); };
        const Snapshot base = random.world(schema);
        const Snapshot ours = random.world(seed % 3 == 0 ? later() : schema);
        const Snapshot theirs = random.world(seed % 5 < 2 ? later() : schema);
        check_merge(base, ours, theirs, seed % 2 == 0 ? Side::ours : Side::theirs);
    }
}

} // namespace test::merge_model
