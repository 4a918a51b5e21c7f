#include "merge/case.hpp"

namespace test::merging::lasting {

using stele::Entity;
using stele::Snapshot;
using stele::World;

struct Prop {
    int kind = 0;
    int x = 0;
};
STELE_FIELDS(Prop, kind, x);

stele::Schema props() {
    stele::Schema schema;
    return schema.component<Prop>("Prop");
}

Snapshot saved(const World& world) { return *stele::from_bytes(*stele::to_bytes(world)); }

/// The game loads a file, does something, and saves.
Snapshot played(const Snapshot& file, const std::function<void(World&)>& edit,
                const stele::Schema& schema = props()) {
    World world(schema);
    world.restore(*stele::from_json(to_json(file))).value();
    edit(world);
    return saved(world);
}

Snapshot with_prop(const Snapshot& file, int kind) {
    return played(file, [&](World& world) { world.spawn(Prop{kind, 0}); });
}

Entity of_kind(const Snapshot& file, int kind) {
    for (const Entity id : file.entities()) {
        if (file.get_field(id, "Prop", "kind")->as_int() == kind) return id;
    }
    return {};
}

Snapshot moved(const Snapshot& file, int kind, int x) {
    return played(file, [&](World& world) { world.edit<Prop>(of_kind(file, kind))->x = x; });
}

Snapshot without(const Snapshot& file, int kind) {
    return played(file, [&](World& world) { world.despawn(of_kind(file, kind)); });
}

Snapshot by_hand(const Snapshot& file, const std::string& old, const std::string& replacement) {
    std::string text = to_json(file);
    return *stele::from_json(text.replace(text.find(old), old.size(), replacement));
}

std::string prop_text(const std::string& id, int kind) {
    return R"({"id": ")" + id + R"(", "components": {"Prop": {"kind": )" + std::to_string(kind) +
           "}}},";
}

Snapshot added_by_hand(const Snapshot& file, const std::string& id, int kind) {
    const std::string list = R"("entities": [)";
    return by_hand(file, list, list + prop_text(id, kind));
}

/// Each prop as `kind:x`, by kind.
std::string props_of(const Snapshot& file) {
    std::multimap<std::int64_t, std::int64_t> all;
    for (const Entity id : file.entities()) {
        all.emplace(file.get_field(id, "Prop", "kind")->as_int(),
                    file.get_field(id, "Prop", "x")->as_int());
    }
    std::string text;
    for (const auto& [kind, x] : all) {
        text += (text.empty() ? "" : " ") + std::to_string(kind) + ':' + std::to_string(x);
    }
    return text;
}

std::string origins_of(const Snapshot& file) {
    const std::string text = to_json(file);
    return text.substr(text.find(R"("origins")"));
}

Snapshot merged(const Snapshot& base, const Snapshot& ours, const Snapshot& theirs,
                const stele::MergeOptions& options = {}) {
    const stele::Merge result = *stele::merge(base, ours, theirs, options);
    INFO(to_text(result));
    REQUIRE(result.world);
    return *stele::from_bytes(*stele::to_bytes(*result.world));
}

/// Main and a branch have each spawned `2v0`, and main has merged the branch.
struct Renumbered {
    Snapshot start = with_prop(saved(World(props())), 1);
    Snapshot branch = with_prop(start, 3);
    Snapshot main = merged(start, with_prop(start, 2), branch);
};

TEST_CASE_METHOD(Renumbered, "a branch merges again and again after a renumbering", "[merge]") {
    REQUIRE(of_kind(main, 3) != of_kind(branch, 3));
    for (int round = 1; round <= 3; ++round) {
        const Snapshot later = with_prop(moved(branch, 3, round), 20 + round);
        main = merged(branch, with_prop(moved(main, 2, -round), 10 + round), later);
        branch = later;
    }
    CHECK(props_of(main) == "1:0 2:-3 3:3 11:0 12:0 13:0 21:0 22:0 23:0");
    CHECK(props_of(merged(branch, moved(branch, 21, 7), main)) ==
          "1:0 2:-3 3:3 11:0 12:0 13:0 21:7 22:0 23:0");
    CHECK(props_of(merged(branch, main, without(branch, 3))) ==
          "1:0 2:-3 11:0 12:0 13:0 21:0 22:0 23:0");
}

TEST_CASE_METHOD(Renumbered, "an edit of a renumbered entity that was despawned conflicts",
                 "[merge]") {
    const Snapshot ours = without(main, 3);
    const Snapshot theirs = moved(branch, 3, 9);
    const stele::Merge open = *stele::merge(branch, ours, theirs);
    REQUIRE(open.conflicts.size() == 1);
    CHECK(open.conflicts[0].kind == Kind::despawn_edit);
    CHECK(props_of(merged(branch, ours, theirs, {.prefer = Side::ours})) == "1:0 2:0");
    CHECK(props_of(merged(branch, ours, theirs, {.prefer = Side::theirs})) == "1:0 2:0 3:9");
}

TEST_CASE_METHOD(Renumbered, "a spawn that both sides have under other ids is kept once",
                 "[merge]") {
    CHECK(props_of(merged(start, main, with_prop(branch, 4))) == "1:0 2:0 3:0 4:0");
}

TEST_CASE_METHOD(Renumbered, "origins last through edits by hand, patches and extracts",
                 "[merge]") {
    const Snapshot edited = moved(main, 3, 5);
    CHECK(origins_of(edited) == origins_of(main));
    CHECK(origins_of(by_hand(main, R"("x": 0)", R"("x": 8)")) == origins_of(main));
    CHECK(origins_of(*stele::patch(main, stele::diff(main, edited).changes())) == origins_of(main));
    CHECK(origins_of(*stele::extract(main, main.entities(), stele::Outside::clear)) ==
          origins_of(main));
    const Snapshot bare = by_hand(main, ",\n  " + origins_of(main), "}");
    CHECK(origins_of(bare) != origins_of(main));
    CHECK(bare.hash() == main.hash());
}

TEST_CASE("an entity of any generation keeps its origin", "[merge]") {
    World world(props());
    std::vector<Entity> ids;
    for (const std::uint32_t generation : {0U, 253U, 254U, 254U, 255U, 256U, 256U, 0U, 300U}) {
        Entity id = world.spawn(Prop{static_cast<int>(ids.size()), 0});
        while (id.generation() != generation) {
            world.despawn(id);
            id = world.spawn(Prop{static_cast<int>(ids.size()), 0});
        }
        ids.push_back(id);
    }
    const Snapshot base = saved(world);
    CHECK(origins_of(moved(base, 2, 7)) == origins_of(base));
    for (const char* first : {"1v0", "2v253", "3v254", "5v255", "6v256", "8v0", "9v300"}) {
        CHECK_THAT(origins_of(base), mentions(first));
    }
    CHECK(props_of(merged(base, without(moved(base, 2, 7), 5), with_prop(moved(base, 6, 8), 9))) ==
          "0:0 1:0 2:7 3:0 4:0 6:8 7:0 8:0 9:0");
}

TEST_CASE_METHOD(Renumbered, "saves in a row agree on origins, and an import gives new ones",
                 "[merge]") {
    World world(props());
    world.restore(start).value();
    const Entity prop = world.spawn(Prop{5, 0});
    const Snapshot first = saved(world);
    world.edit<Prop>(prop)->x = 1;
    CHECK(origins_of(saved(world)) == origins_of(first));
    CHECK(origins_of(world.snapshot()) == origins_of(first));

    // The copy gets the id that the original has on the branch.
    const Snapshot part =
        *stele::extract(branch, std::array{of_kind(branch, 3)}, stele::Outside::clear);
    const Snapshot copied =
        played(moved(start, 1, 4), [&](World& into) { into.import(part).value(); });
    REQUIRE(of_kind(copied, 3) == of_kind(branch, 3));
    CHECK(props_of(merged(start, copied, moved(branch, 3, 6))) == "1:4 3:0 3:6");
}

TEST_CASE_METHOD(Renumbered,
                 "an entity that was added by hand is asked about, or traced by history",
                 "[merge]") {
    // Each of these is text that stele has never written, so each has another implicit origin.
    const Snapshot first = added_by_hand(start, "2v0", 3);
    const Snapshot oak = added_by_hand(start, "2v0", 2);
    const Snapshot ours = merged(start, oak, first);
    const auto at = [&](int x) {
        return by_hand(start, R"("entities": [)",
                       R"("entities": [{"id": "2v0", "components": {"Prop": {"kind": 3, "x": )" +
                           std::to_string(x) + "}}},");
    };
    CHECK(props_of(merged(first, ours, at(1))) == "1:0 2:0 3:1");

    const stele::Merge open = *stele::merge(at(1), ours, at(2));
    REQUIRE(!open.conflicts.empty());
    CHECK(open.conflicts[0].kind == Kind::identity);
    CHECK_THAT(open.conflicts[0].problem,
               mentions("is 2v0 (Prop {kind: 3, x: 1}) of the base the same entity as 3v0 (Prop "
                        "{kind: 3, x: 0}) of ours?"));

    stele::MergeOptions options{.prefer = Side::theirs};
    options.history = [&](const stele::VersionSink& sink, bool) {
        sink(start, {});
        sink(first, std::array{start});
        sink(oak, std::array{start});
        sink(ours, std::array{oak, first});
        sink(at(1), std::array{first});
        sink(at(2), std::array{at(1)});
    };
    const stele::Merge traced = *stele::merge(at(1), ours, at(2), options);
    REQUIRE(traced.conflicts.size() == 1);
    CHECK(traced.conflicts[0].kind == Kind::value);
    CHECK(props_of(*traced.world) == "1:0 2:0 3:2");

    options.history = [&](const stele::VersionSink& sink, bool) { sink(first, std::array{start}); };
    CHECK_THROWS_AS(stele::merge(at(1), ours, at(2), options), stele::UsageError);
}

TEST_CASE_METHOD(Renumbered, "an id that was freed by hand and used again is another entity",
                 "[merge]") {
    const Snapshot erased =
        by_hand(branch, R"({"id": "2v0", "components": {"Prop": {"kind": 3, "x": 0}}})", "");
    const Snapshot ours = with_prop(erased, 4);
    REQUIRE(of_kind(ours, 4) == of_kind(branch, 3));
    CHECK(props_of(merged(branch, ours, moved(branch, 3, 9), {.prefer = Side::theirs})) ==
          "1:0 3:9 4:0");
}

TEST_CASE_METHOD(Renumbered, "branches that each run a migration agree on what it spawns",
                 "[merge]") {
    stele::Schema later = props();
    later.set_version(1).migration(1, [](stele::Migration& save) {
        save.each("Prop", [&](Entity, stele::Value& prop) {
            if (prop["kind"].as_int() != 1) return;
            save.set(save.spawn(), "Prop", stele::Value::object({{"kind", 9}, {"x", 0}}));
        });
    });
    const auto upgraded = [&](const Snapshot& file, int x) {
        return played(
            file, [&](World& world) { world.edit<Prop>(of_kind(world.snapshot(), 9))->x = x; },
            later);
    };
    REQUIRE(of_kind(upgraded(main, 0), 9) != of_kind(upgraded(branch, 0), 9));
    CHECK(props_of(merged(upgraded(branch, 0), upgraded(main, 0), upgraded(branch, 5))) ==
          "1:0 2:0 3:0 9:5");
}

TEST_CASE_METHOD(Renumbered,
                 "a merge asks before it takes entities that were built again for the same",
                 "[merge]") {
    const auto built = [&](int first, int count) {
        return played(start, [&](World& world) {
            for (int kind = first; kind < first + count; ++kind) world.spawn(Prop{kind, 0});
        });
    };
    const Snapshot ours = moved(built(10, 4), 10, 9);
    const stele::Merge open = *stele::merge(built(10, 4), ours, built(20, 4));
    REQUIRE(open.conflicts.size() == 1);
    CHECK_THAT(open.conflicts[0].problem, mentions("Did a program build the same entities again?"));
    CHECK(props_of(merged(built(10, 4), ours, built(20, 4), {.prefer = Side::ours})) ==
          "1:0 20:9 21:0 22:0 23:0");

    const stele::Merge few = *stele::merge(built(10, 1), moved(built(10, 1), 10, 9), built(20, 1));
    REQUIRE(few.conflicts.size() == 1);
    CHECK(few.conflicts[0].kind == Kind::despawn_edit);
}

TEST_CASE_METHOD(Renumbered, "what a migration spawns in a loop does not go by its turn",
                 "[merge]") {
    for (const bool links : {false, true}) {
        stele::Schema later = props();
        later.relation("Of").set_version(1).migration(1, [&](stele::Migration& save) {
            for (const Entity id : save.entities("Prop")) {
                const Entity part = save.spawn();
                const std::int64_t kind = (*save.find(id, "Prop"))["kind"].as_int();
                save.set(part, "Prop", stele::Value::object({{"kind", kind + 10}, {"x", 0}}));
                if (links) save.link(part, "Of", id);
            }
        });
        const Snapshot base = played(
            main, [](World&) {}, later);
        const Snapshot ours = played(
            without(main, 1), [](World&) {}, later);
        const Snapshot theirs = played(
            base, [&](World& world) { world.edit<Prop>(of_kind(base, 12))->x = 5; }, later);
        CHECK(props_of(merged(base, ours, theirs)) == "2:0 3:0 12:5 13:0");
    }
}

TEST_CASE_METHOD(Renumbered,
                 "an entity that was taken out by hand is the same when that is reverted",
                 "[merge]") {
    const Snapshot first = added_by_hand(start, "2v0", 3);
    const Snapshot erased =
        by_hand(first, R"({"id": "2v0", "components": {"Prop": {"kind": 3, "x": 0}}})", "");
    const Snapshot reverted = merged(erased, moved(erased, 1, 4), first);
    CHECK(props_of(merged(first, reverted, moved(first, 3, 9))) == "1:4 3:9");
}

TEST_CASE_METHOD(Renumbered, "a level that is generated afresh is asked about on either side",
                 "[merge]") {
    const auto generated = [](std::initializer_list<int> kinds) {
        World world(props());
        for (const int kind : kinds) world.spawn(Prop{kind, 0});
        return saved(world);
    };
    const Snapshot base = generated({1, 2});
    const Snapshot again = generated({3, 1, 2});
    for (const auto& [ours, theirs] : {std::pair(again, moved(base, 2, 7)),
                                       {moved(base, 2, 7), again},
                                       {again, generated({1, 4})}}) {
        CHECK_THAT(to_text(*stele::merge(base, ours, theirs)), mentions("Did a program build"));
    }
    CHECK(props_of(merged(base, generated({5, 2}), generated({1, 4}), {.prefer = Side::ours})) ==
          "4:0 5:0");
    CHECK(props_of(merged(base, generated({5, 2}), generated({1, 4}), {.prefer = Side::theirs})) ==
          "1:0 4:0");
}

TEST_CASE_METHOD(Renumbered, "a spawn under the new id of a renumbered entity is another one",
                 "[merge]") {
    const Snapshot lamp = without(with_prop(branch, 4), 3);
    REQUIRE(of_kind(lamp, 4) == of_kind(main, 3));
    for (const stele::MergeOptions& options : {stele::MergeOptions(), {.keys = {"Prop.kind"}}}) {
        const stele::Merge open = *stele::merge(main, moved(main, 3, 7), lamp, options);
        REQUIRE(open.conflicts.size() == 1);
        CHECK(open.conflicts[0].kind == Kind::despawn_edit);
    }
}

TEST_CASE_METHOD(Renumbered, "history follows a merge by hand, whichever side was renumbered",
                 "[merge]") {
    const Snapshot oak = added_by_hand(start, "2v0", 2);
    const Snapshot rock = added_by_hand(start, "2v0", 3);
    const Snapshot edited = by_hand(rock, R"("kind": 3, "x": 0)", R"("kind": 3, "x": 7)");
    for (const auto& [oak_id, rock_id] : {std::pair("2v0", "3v0"), {"3v0", "2v0"}}) {
        const std::string list = R"("entities": [)";
        const Snapshot both =
            by_hand(start, list, list + prop_text(oak_id, 2) + prop_text(rock_id, 3));
        stele::MergeOptions options;
        options.history = [&](const stele::VersionSink& sink, bool) {
            sink(start, {});
            sink(oak, std::array{start});
            sink(rock, std::array{start});
            sink(both, std::array{oak, rock});
            sink(edited, std::array{rock});
        };
        CHECK(props_of(merged(rock, both, edited, options)) == "1:0 2:0 3:7");
    }
}

TEST_CASE_METHOD(Renumbered, "origins take few lines however much is renumbered or merged",
                 "[merge]") {
    const auto with_many = [&](int kind) {
        return played(start, [&](World& world) {
            for (int x = 0; x < 100; ++x) world.spawn(Prop{kind, x});
        });
    };
    const Snapshot both = merged(start, with_many(2), with_many(3));
    CHECK(std::ranges::count(origins_of(both), '\n') == 6);
    CHECK(origins_of(*stele::from_json(to_json(both))) == origins_of(both));

    Snapshot generated = with_many(2);
    for (int kind = 3; kind < 10; ++kind) {
        const Snapshot edited = played(generated, [](World& world) {
            ++world.edit<Prop>({2, 0})->x;
        });
        generated = merged(generated, edited, with_many(kind), {.prefer = Side::ours});
    }
    CHECK(generated.size() == 101);
    CHECK(std::ranges::count(origins_of(generated), '\n') == 8);

    const std::string list = R"("entities": [)";
    const auto version = [&](int kind) {
        return by_hand(start, list, list + prop_text("2v0", kind));
    };
    Snapshot ours = merged(start, with_prop(start, 2), version(10));
    for (int kind = 10; kind < 30; ++kind) ours = merged(version(kind), ours, version(kind + 1));
    CHECK(props_of(ours) == "1:0 2:0 30:0");
    CHECK(std::ranges::count(origins_of(ours), '\n') <= 9);
}

TEST_CASE_METHOD(Renumbered, "ids that were freed by hand can be used again by hand", "[merge]") {
    const std::string rock = R"({"id": "2v0", "components": {"Prop": {"kind": 3, "x": 0}}})";
    const Snapshot erased = by_hand(branch, rock, "");
    // Both branches go on from that text, which still has the rock's origin.
    const Snapshot both = merged(erased, by_hand(branch, R"("kind": 3)", R"("kind": 4)"),
                                 by_hand(branch, R"("kind": 3)", R"("kind": 5)"));
    CHECK(props_of(both) == "1:0 4:0 5:0");
    CHECK(props_of(merged(branch, both, moved(branch, 3, 9), {.prefer = Side::theirs})) ==
          "1:0 3:9 4:0 5:0");

    // Once stele has written the file, it has not.
    CHECK(!stele::merge(branch, moved(branch, 3, 9), added_by_hand(erased, "2v0", 4))->world);
}

TEST_CASE("a dead handle that became another dead one gives way to an edit", "[merge]") {
    Case(R"(1v0 Room aim="9v0")", "", R"(1v0 Room aim="5v0")").gives("");
    Case(R"(1v0 Room aim="9v0")", R"(1v0 Room aim="5v0")", R"(1v0 Room aim="1v0")")
        .gives(R"(1v0 Room aim="1v0")");
    Case(R"(1v0 Room aim="9v0")", R"(1v0 Room aim="1v0")", R"(1v0 Room aim="5v0")")
        .gives(R"(1v0 Room aim="1v0")");
}

TEST_CASE_METHOD(Renumbered, "a wrong line of origins is an error that names it", "[merge]") {
    const auto error_with = [&](const std::string& line) {
        std::string text = to_json(start);
        const std::string list = R"("origins": [)";
        return failure(stele::from_json(text.insert(text.find(list) + list.size(), line + ',')));
    };
    for (const char* line :
         {"7", R"("")", R"("5v0 found")", R"("5v0 lost 1f")", R"("6v0-5v0 found 1f")",
          R"("5v0-6v1 found 1f")", R"("0v0 found 1f")", R"("5v0 found 1f as")",
          R"("5v0-6v0 found 1f as 0v0")", R"("5v0 found 1f as 2v0 gone")", R"("5v0 found xyz")"}) {
        CHECK_THAT(error_with(line), mentions("origins") && mentions("a new entity needs none"));
    }
    CHECK_THAT(error_with(R"("5v0-999999999v0 found 1f as 2v0")"), mentions("max_bytes"));
    CHECK_THAT(error_with(R"("1v0 found 1f")"), mentions("the slot of 1v0 is in two lines"));
}

} // namespace test::merging::lasting
