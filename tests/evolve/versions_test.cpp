// Which migrations run for a save, and how a game notices that it needs a new version.
#include "evolve/releases.hpp"

namespace test::releases::versions {

struct Chains {
    Texts ran;

    /// An empty name is the game's.
    Schema chain(const std::string& name, std::uint32_t version,
                 const std::vector<std::uint32_t>& steps = {}) {
        Schema schema = name.empty() ? release(version) : Schema::for_module(name, version);
        for (const std::uint32_t step : steps) {
            schema.migration(step, [this, text = name + std::to_string(step)](Migration&) {
                ran.push_back(text);
            });
        }
        return schema;
    }

    static World with(const std::vector<Schema>& parts) {
        World world(parts[0]);
        for (std::size_t i = 1; i < parts.size(); ++i) world.extend(parts[i]).value();
        return world;
    }

    Texts run(World& world, const std::vector<Schema>& parts) {
        ran.clear();
        world.restore(with(parts).snapshot()).value();
        return ran;
    }
};

TEST_CASE_METHOD(Chains, "a load runs the migrations after the save's version, in order",
                 "[evolve]") {
    World world(chain("", 12, {10, 2, 3, 7}));
    CHECK(run(world, {release(0)}) == Texts{"2", "3", "7", "10"});
    CHECK(run(world, {release(1)}) == Texts{"2", "3", "7", "10"});
    CHECK(run(world, {release(2)}) == Texts{"3", "7", "10"});
    CHECK(run(world, {release(5)}) == Texts{"7", "10"});
    CHECK(run(world, {release(10)}).empty());
    CHECK(saved(world).schema().version() == 12);
    CHECK(run(world, {release(12)}).empty());
}

TEST_CASE_METHOD(Chains, "the game's migrations run first, then each module's by name",
                 "[evolve]") {
    World world = with({chain("", 2, {2}), chain("zoo", 3, {2, 3}), chain("art", 9, {5, 9})});
    const std::vector<Schema> old{release(1), chain("zoo", 1), chain("art", 5)};
    CHECK(run(world, old) == Texts{"2", "art9", "zoo2", "zoo3"});
    CHECK(load(world, with(old).snapshot()) == "migrated the game from version 1 to 2\n"
                                               "migrated art from version 5 to 9\n"
                                               "migrated zoo from version 1 to 3\n");
    CHECK(saved(world).schema().modules() == stele::Modules{{"art", 9}, {"zoo", 3}});
}

TEST_CASE_METHOD(Chains, "a module that is new to a save runs no migration", "[evolve]") {
    World world = with({release(2), chain("zoo", 3, {2, 3}), chain("art", 9, {9})});
    CHECK(run(world, {release(1), chain("zoo", 2)}) == Texts{"zoo3"});
}

TEST_CASE_METHOD(Chains, "a save of a newer game or module is refused", "[evolve]") {
    World world = with({chain("", 2, {2}), chain("zoo", 3)});
    CHECK(refusal(world, with({release(3)}).snapshot(), ErrorCode::newer_game) ==
          "saved by version 3 of the game, but this is version 2; update it");
    CHECK(refusal(world, with({release(1), chain("zoo", 4)}).snapshot(), ErrorCode::newer_game) ==
          R"(saved by version 4 of the module "zoo", but this is version 3; update it)");
    CHECK(ran.empty());
}

TEST_CASE_METHOD(Chains, "a migration beyond the version, to 0, or given twice is refused",
                 "[evolve]") {
    CHECK(misuse([&] { (void)World(chain("", 2, {3})); }) ==
          "the game has a migration to version 3, but is at version 2; raise that");
    World world(release(1));
    CHECK(
        failure_in(world, ErrorCode::invalid, [&] { return world.extend(chain("zoo", 1, {2})); }) ==
        R"(the module "zoo" has a migration to version 2, but is at version 1; raise that)");
    CHECK(misuse([&] { chain("", 2, {0}); }) ==
          "a migration is named for the version that it leads to, so not 0");
    CHECK(misuse([&] { chain("", 2, {2, 2}); }) == "the game already has a migration to version 2");
}

TEST_CASE("a world has one version of a module", "[evolve]") {
    World world(release(1));
    REQUIRE(world.extend(Schema::for_module("zoo", 1)));
    CHECK(failure(world.extend(Schema::for_module("zoo", 2))) ==
          R"(the module "zoo" is already at version 1, not 2)");
}

TEST_CASE("a fingerprint is the same on every platform", "[evolve]") {
    // Games keep these in their tests, so this one may never change.
    Schema schema = release(1).component("Box", Type::list(Type::enumeration({"axe", "bow"})));
    schema.relation("Owes", Kind::f32, {.ordered = true}).reader("Bank", "Owes");
    schema.extend(Schema::for_module("zoo", 1).resource("Keeper", Kind::string)).value();
    CHECK(stele::to_hex(schema.fingerprint()) == "507a92a86e3ad074");
}

TEST_CASE("a fingerprint covers only the descriptions of saved types", "[evolve]") {
    const std::uint64_t usual = game_schema().fingerprint();
    CHECK(game_schema(5).fingerprint() == usual);
    CHECK(game_schema().set_version(4).migration(4, [](Migration&) {}).fingerprint() == usual);
    CHECK(game_schema().was("Older").fingerprint() == usual);
    CHECK(small_world().schema().fingerprint() == usual);
    Schema viewed = game_schema();
    viewed.transient("view").component("Mesh").relation("Sees");
    CHECK(viewed.reader("Eye", "Sees").fingerprint() == usual);
}

TEST_CASE("any change of a description changes the fingerprint", "[evolve]") {
    const auto box = [](const Type& type) { return Schema().component("Box", type); };
    const auto pair = [](const stele::RelationOptions& options) {
        return Schema().relation("Box", {}, options);
    };
    const std::vector<Schema> schemas{Schema(),
                                      Schema().component("Crate"),
                                      Schema().component("Box", {}, {.aspect = "cargo"}),
                                      Schema().resource("Box", {}),
                                      Schema().input("Box", {}),
                                      box({}),
                                      box(Kind::u8),
                                      box(Kind::i8),
                                      box(Type::list(Kind::u8)),
                                      box(Type::list(Kind::i8)),
                                      box(Type::set(Kind::u8)),
                                      box(Type::optional(Kind::u8)),
                                      box(Type::array(Kind::u8, 2)),
                                      box(Type::array(Kind::u8, 3)),
                                      box(Type::map(Kind::u8, Kind::i8)),
                                      box(Type::map(Kind::i8, Kind::u8)),
                                      box(Type::structure({{"a", Kind::u8}, {"b", Kind::u8}})),
                                      box(Type::structure({{"b", Kind::u8}, {"a", Kind::u8}})),
                                      box(Type::variant({{"a", Kind::u8}, {"b", Kind::u8}})),
                                      box(Type::enumeration(Kind::u8, {{"a", 0}})),
                                      box(Type::enumeration(Kind::u8, {{"a", 1}})),
                                      box(Type::enumeration(Kind::u8, {{"b", 0}})),
                                      box(Type::enumeration(Kind::u16, {{"a", 0}})),
                                      pair({}),
                                      pair({.exclusive = true}),
                                      pair({.ordered = true}),
                                      pair({.allow_self = true}),
                                      pair({.on_target_despawn = Cleanup::ignore}),
                                      pair({}).relation("Crate").reader("Log", "Box"),
                                      pair({}).relation("Crate").reader("Log", "Crate")};
    std::set<std::uint64_t> seen;
    for (const Schema& schema : schemas) {
        CAPTURE(describe(schema));
        CHECK(seen.insert(schema.fingerprint()).second);
    }
}

TEST_CASE("the game and each module have a fingerprint of their own", "[evolve]") {
    const auto modded = [](const Type& cage, std::uint32_t version) {
        Schema schema = game_schema();
        schema.extend(Schema::for_module("zoo", version).component("Cage", cage)).value();
        return schema;
    };
    const Schema schema = modded(Kind::u8, 1);
    CHECK(schema.fingerprint("") == game_schema().fingerprint(""));
    CHECK(schema.fingerprint("zoo") ==
          Schema::for_module("zoo", 1).component("Cage", Kind::u8).fingerprint("zoo"));
    CHECK(schema.fingerprint("zoo") != modded(Kind::u16, 1).fingerprint("zoo"));
    CHECK(schema.fingerprint() != modded(Kind::u16, 1).fingerprint());
    CHECK(schema.fingerprint() == modded(Kind::u8, 2).fingerprint());
}

} // namespace test::releases::versions
