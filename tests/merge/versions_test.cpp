// Merges between worlds of several versions of a game, or of a module.
#include "merge/case.hpp"

namespace test::merging {
namespace {

/// Each version of the game multiplies `hp` by ten, and each of the mod doubles `gold`.
stele::Schema release(std::uint32_t version, std::uint32_t mod_version = 0) {
    const auto times = [](const char* type, int factor) {
        return [=](stele::Migration& save) {
            save.each(type, [&](stele::Entity, stele::Value& value) {
                value["value"] = value["value"].as_int() * factor;
            });
        };
    };
    stele::Schema game = sketch_schema().set_version(version);
    for (std::uint32_t to = 2; to <= version; ++to) game.migration(to, times("hp", 10));
    if (mod_version == 0) return game;
    stele::Schema mod = stele::Schema::for_module("mod", mod_version);
    mod.component("gold", TypeKind::i32);
    for (std::uint32_t to = 2; to <= mod_version; ++to) mod.migration(to, times("gold", 2));
    game.extend(mod).value();
    return game;
}

stele::Snapshot at(std::uint32_t version, const std::string& text, std::uint32_t mod_version = 0) {
    return sketch(text, release(version, mod_version));
}

/// Gives the merge the migrations of a game. Returns the count of its calls.
std::shared_ptr<int> upgrade_with(Case& sides, const stele::Schema& game) {
    auto calls = std::make_shared<int>();
    sides.options.upgrade = [=](const stele::Snapshot& world) {
        ++*calls;
        return stele::World(game).evolve(world.with_metadata({}));
    };
    return calls;
}

void check_is(const Case& sides, const stele::Snapshot& expected) {
    const stele::Merge merged = sides.merged();
    INFO(to_text(merged));
    REQUIRE(merged.world);
    CHECK(merged.world->schema() == expected.schema());
    CHECK(apart(*merged.world, expected).empty());
}

/// That its one conflict is over versions, and that each way to decide it takes a side whole.
std::string check_takes_a_side(Case sides) {
    const stele::Merge open = sides.merged();
    REQUIRE(open.conflicts.size() == 1);
    CHECK(open.conflicts[0].kind == Kind::version);
    CHECK(!open.world);
    for (const Side side : {Side::ours, Side::theirs}) {
        const stele::Snapshot& whole = side == Side::ours ? sides.ours : sides.theirs;
        sides.options = {.prefer = side};
        check_is(sides, whole);
        sides.options = {.decisions = {{open.conflicts[0].id, side}}};
        check_is(sides, whole);
    }
    sides.options.decisions.begin()->second = stele::Value(2);
    CHECK_THAT(sides.error(), mentions("takes a side"));
    return to_text(open);
}

Case behind_ours() {
    return {at(1, "1v0 Cat hp=3"), at(2, "1v0 Lion hp=30"), at(1, "1v0 Cat hp=4 | 2v0 Dog hp=5")};
}

} // namespace

TEST_CASE("sides of two versions are a conflict, and a choice takes one of them whole", "[merge]") {
    Case sides = behind_ours();
    CHECK(
        check_takes_a_side(sides) ==
        "conflict: ours has version 2 of the game, theirs has version 1 of the game, and the base "
        "has version 1 of the game; to keep the changes of both, give the merge the game's "
        "migrations with --upgrade COMMAND, or MergeOptions::upgrade in a program\n"
        "    ours:   the world is ours as it is, and every change of theirs is dropped\n"
        "    theirs: the world is theirs as it is, and every change of ours is dropped\n");

    // A choice to drop the changes of theirs does not cover those that come later.
    sides.options.decisions = {{sides.merged().conflicts[0].id, Side::ours}};
    sides.theirs = at(1, "1v0 Cat hp=6");
    CHECK(!sides.merged().world);
}

TEST_CASE("an upgrade brings the worlds that are behind to the newest version", "[merge]") {
    Case sides = behind_ours();
    sides.ours = sides.ours.with_metadata({{"by", "us"}});
    const auto calls = upgrade_with(sides, release(2));
    check_is(sides, at(2, "1v0 Lion hp=40 | 2v0 Dog hp=50"));
    CHECK(*calls == 2);
    CHECK(to_text(sides.merged()) == "note: the base was upgraded to version 2 of the game\n"
                                     "note: theirs was upgraded to version 2 of the game\n");

    const auto newer_calls = upgrade_with(sides, release(3));
    check_is(sides, at(3, "1v0 Lion hp=400 | 2v0 Dog hp=500"));
    CHECK(*newer_calls == 3);
    CHECK(sides.merged().world->metadata() == sides.ours.metadata());
}

TEST_CASE("a base of another version than both sides is a conflict, which an upgrade settles",
          "[merge]") {
    // Against the base as it is, the 3 of theirs would look like no change.
    Case older(at(1, "1v0 Cat hp=3"), at(2, "1v0 Lion hp=30"), at(2, "1v0 Cat hp=3"));
    check_takes_a_side(older);
    upgrade_with(older, release(2));
    check_is(older, at(2, "1v0 Lion hp=3"));

    // The revert of a commit that migrated the world and changed it.
    Case revert(at(2, "1v0 Cat hp=70"), at(2, "1v0 Cat hp=70 | 2v0 Dog hp=10"),
                at(1, "1v0 Cat hp=3"));
    check_takes_a_side(revert);
    upgrade_with(revert, release(2));
    check_is(revert, at(2, "1v0 Cat hp=30 | 2v0 Dog hp=10"));

    // A cherry-pick onto an older branch.
    Case pick(at(2, "1v0 Cat hp=30"), at(1, "1v0 Lion hp=3"), at(2, "1v0 Cat hp=35"));
    check_takes_a_side(pick);
    upgrade_with(pick, release(2));
    check_is(pick, at(2, "1v0 Lion hp=35"));
}

TEST_CASE("a module's version counts among the worlds that have the module", "[merge]") {
    Case sides(at(1, "1v0 Cat"), at(1, "1v0 Cat gold=4", 2), at(1, "1v0 Cat | 2v0 Dog gold=3", 1));
    CHECK_THAT(
        check_takes_a_side(sides),
        mentions(R"(theirs has version 1 of the module "mod", and the base has no version)"));
    const auto calls = upgrade_with(sides, release(1, 2));
    check_is(sides, at(1, "1v0 Cat gold=4 | 2v0 Dog gold=6", 2));
    CHECK(*calls == 1);
}

TEST_CASE("a side does not seem to have removed what only the upgrade gave the others", "[merge]") {
    Case sides(at(1, "1v0 Cat hp=3"), at(2, "1v0 Lion hp=30"), at(1, "1v0 Cat hp=3 gold=1", 1));
    upgrade_with(sides, release(2, 1));
    check_is(sides, at(2, "1v0 Lion hp=30 gold=1", 1));
}

TEST_CASE("a merge that mixes no values of two versions needs no upgrade", "[merge]") {
    const stele::Snapshot old = at(1, "1v0 Cat hp=3");
    const stele::Snapshot newer = at(2, "1v0 Cat hp=30");
    const std::vector<std::pair<Case, stele::Snapshot>> cases{
        {{old, old, newer}, newer},
        {{old, newer, old}, newer},
        {{old, newer, newer}, newer},
        {{newer, newer, old}, old},
        {{old, at(1, "1v0 Cat hp=3 | 2v0 Dog"), at(1, "1v0 Cat hp=4")},
         at(1, "1v0 Cat hp=4 | 2v0 Dog")},
        {{old, at(1, "1v0 Cat hp=3 gold=1", 2), at(1, "1v0 Cat hp=4")},
         at(1, "1v0 Cat hp=4 gold=1", 2)},
        {{at(1, "1v0 Cat hp=3", 2), old, at(1, "1v0 Cat hp=4", 2)}, at(1, "1v0 Cat hp=4")}};
    for (const auto& [given, expected] : cases) {
        Case sides = given;
        const auto calls = upgrade_with(sides, release(3, 3));
        check_is(sides, expected);
        sides.options.keys = {"Name.value"};
        CHECK(sides.merged().world->schema() == expected.schema());
        CHECK(*calls == 0);
    }
}

TEST_CASE("worlds with no common base need only have the same version as each other", "[merge]") {
    Case sides({}, at(2, "1v0 Cat hp=30"), at(2, "1v0 Dog hp=50"));
    sides.options.keys = {"Name.value"};
    check_is(sides, at(2, "1v0 Cat hp=30 | 2v0 Dog hp=50"));
    sides.theirs = at(1, "1v0 Dog hp=5");
    CHECK(!sides.merged().world);
    const auto calls = upgrade_with(sides, release(2));
    check_is(sides, at(2, "1v0 Cat hp=30 | 2v0 Dog hp=50"));
    CHECK(*calls == 1);
}

TEST_CASE("what a migration spawns is never taken for another entity with its id", "[merge]") {
    stele::Schema game = sketch_schema().set_version(2);
    game.migration(2, [](stele::Migration& save) {
        save.set(save.spawn(), "Name", stele::Value::object({{"value", "Chest"}}));
    });
    const auto check_chest = [&](const stele::Snapshot& ours) {
        // The upgrade makes the chest of theirs 3v0, and that of the base 2v0.
        Case sides(at(1, "1v0 Cat"), ours, at(1, "1v0 Cat | 2v0 Dog"));
        upgrade_with(sides, game);
        const stele::Merge merged = sides.merged();
        INFO(to_text(merged));
        REQUIRE(merged.world);
        std::multiset<std::string> found;
        for (const stele::Entity entity : merged.world->entities()) {
            found.insert(merged.world->get_field(entity, "Name", "value")->as_string() +
                         (merged.world->get(entity, "hp") ? " with hp" : ""));
        }
        CHECK(found == std::multiset<std::string>{"Cat", "Chest with hp", "Dog"});
    };
    stele::World world(game);
    world.restore(at(1, "1v0 Cat")).value();
    world.add({2, 0}, "hp", stele::Value::object({{"value", 1}}));
    check_chest(world.snapshot());
    // A file with no origins.
    check_chest(at(2, "1v0 Cat | 2v0 Chest hp=1"));
}

TEST_CASE("an upgrade that fails, stops short, goes back or loses a module is an error",
          "[merge]") {
    Case sides = behind_ours();
    sides.options.prefer = Side::ours;
    upgrade_with(sides, release(1));
    CHECK_THAT(sides.error(),
               mentions("the upgrade left the base at version 1 of the game, but the "
                        "merge needs version 2"));
    sides.options.upgrade = [](const stele::Snapshot&) -> stele::Result<stele::Snapshot> {
        return stele::Error(stele::ErrorCode::invalid, "no licence");
    };
    CHECK_THAT(sides.error(), mentions("the upgrade of the base: no licence"));
    sides.options.upgrade = [](const stele::Snapshot&) { return at(0, ""); };
    CHECK_THAT(sides.error(), mentions("it went back from version 1 of the game to version 0"));
    sides.base = at(1, "1v0 Cat hp=3 gold=1", 1);
    sides.options.upgrade = [](const stele::Snapshot& world) {
        return stele::World(release(2)).evolve(world, {.unknown = stele::Unknown::drop});
    };
    CHECK_THAT(sides.error(), mentions(R"(it lost the module "mod")"));
}

} // namespace test::merging
