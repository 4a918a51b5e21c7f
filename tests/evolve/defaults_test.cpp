// Where a new field's value comes from.
#include "evolve/releases.hpp"

namespace test::releases::defaults {

struct Sealed {
    int id = 0, power = 0;
};

// clang-format off
struct Gem { int id = 0, power = 7; auto operator<=>(const Gem&) const = default; };
STELE_FIELDS(Gem, id, power);
struct Cut : Gem { int cache = 1; int facets = 12; };
STELE_FIELDS(Cut, transient(cache), base(Gem), facets);

int last_id = 0;
struct Badge { int rank = 0, id = ++last_id, twin = id; auto operator<=>(const Badge&) const = default; };
STELE_FIELDS(Badge, rank, id, twin);
struct Squad { std::vector<Badge> many; std::map<Badge, Badge> pairs; std::array<Badge, 2> row; std::optional<Badge> maybe; };
STELE_FIELDS(Squad, many, pairs, row, maybe);

struct Hoard {
    Gem one{0, 9};
    std::vector<Gem> many{{0, 1}};
    std::map<int, Gem> by_id;
    std::set<Gem> keys;
    std::optional<Gem> maybe;
    std::unique_ptr<Gem> owned;
    std::variant<int, Gem> either;
    std::array<Gem, 2> row;
    Cut cut;
    Sealed sealed;
    std::array<int, 3> grown{1, 2, 3};
    std::vector<std::string> added{"new"};
};
STELE_FIELDS(Hoard, one, many, by_id, keys, maybe, owned, either, row, cut, sealed, grown, added);
// clang-format on

} // namespace test::releases::defaults

template <> struct stele::Adapter<test::releases::defaults::Sealed> {
    using Sealed = test::releases::defaults::Sealed;
    using Gem = test::releases::defaults::Gem;
    static Gem save(const Sealed& sealed, Context) { return {sealed.id, sealed.power}; }
    static Sealed load(const Gem& gem, Context) { return {gem.id, gem.power}; }
};

namespace test::releases::defaults {

Type old_gem() { return Type::structure({{"id", Kind::i32}}); }
Value gem() { return object({{"id", 4}}); }

/// One field of a `Hoard`, from a save that has only that.
std::string field(const std::string& name, const Type& type, const Value& value) {
    const World world = loaded(release(2).component<Hoard>("Box"),
                               boxed(Type::structure({{name, type}}), object({{name, value}})));
    return to_string(world.get(e1, "Box").value()[name]);
}

TEST_CASE("a new field takes its C++ default", "[evolve]") {
    const World world = loaded(release(2).component<Hoard>("Box"), boxed({}, {}));
    const Hoard& hoard = *world.get<Hoard>(e1);
    CHECK(hoard.added == Texts{"new"});
    CHECK(hoard.many.at(0).power == 1);
    CHECK(hoard.one.power == 9);
    CHECK(hoard.owned == nullptr);
}

TEST_CASE("a new field inside a container takes the default of the element's type", "[evolve]") {
    const std::string now = "{id: 4, power: 7}";
    CHECK(field("many", Type::list(old_gem()), list({gem(), gem()})) ==
          "[" + now + ", " + now + "]");
    CHECK(field("by_id", Type::map(Kind::i32, old_gem()), list({list({1, gem()})})) ==
          "[[1, " + now + "]]");
    CHECK(field("keys", Type::set(old_gem()), list({gem()})) == "[" + now + "]");
    CHECK(field("maybe", Type::optional(old_gem()), gem()) == now);
    CHECK(field("maybe", old_gem(), gem()) == now);
    CHECK(field("owned", Type::optional(old_gem()), gem()) == now);
    CHECK(field("either", Type::variant({{"Gem", old_gem()}}), object({{"Gem", gem()}})) ==
          "{Gem: " + now + "}");
    CHECK(field("row", Type::array(old_gem(), 1), list({gem()})) ==
          "[" + now + ", {id: 0, power: 7}]");
}

TEST_CASE("a new field of a base, or of what an adapter saves, takes its default", "[evolve]") {
    CHECK(field("cut", old_gem(), gem()) == "{id: 4, power: 7, facets: 12}");
    CHECK(field("sealed", old_gem(), gem()) == "{id: 4, power: 7}");
}

TEST_CASE("the owner's initialiser gives the defaults of a member and of an array", "[evolve]") {
    CHECK(field("one", old_gem(), gem()) == "{id: 4, power: 9}");
    CHECK(field("one", Type::optional(old_gem()), gem()) == "{id: 4, power: 9}");
    CHECK(field("grown", Type::array(Kind::i32, 1), list({8})) == "[8, 2, 3]");
}

TEST_CASE("a component that is no struct has defaults inside too", "[evolve]") {
    const World gems = loaded(release(2).component<std::vector<Gem>>("Box"),
                              boxed(Type::list(old_gem()), plain(list({gem()}))));
    CHECK(text_of(gems, e1, "Box") == "{value: [{id: 4, power: 7}]}");
    const World empty = loaded(release(2).component<std::vector<Gem>>("Box"), boxed({}, {}));
    CHECK(text_of(empty, e1, "Box") == "{value: []}");
    const World sealed = loaded(release(2).component<Sealed>("Box"), boxed(old_gem(), gem()));
    CHECK(sealed.get<Sealed>(e1)->power == 7);
}

TEST_CASE("each value takes its new fields from a new object of its own", "[evolve]") {
    const Type badge = Type::structure({{"rank", Kind::i32}});
    const Type squad = Type::structure({{"many", Type::list(badge)},
                                        {"pairs", Type::map(badge, badge)},
                                        {"row", Type::array(badge, 1)},
                                        {"maybe", badge}});
    World old = world_of(
        release(1).component("Badge", badge).component("Squad", squad).relation("Leads", badge), 2);
    const Value first = object({{"rank", 1}});
    const Value second = object({{"rank", 2}});
    for (const Entity entity : {e1, e2}) {
        old.add(entity, "Badge");
        old.add(entity, "Squad",
                object({{"many", list({first, first})},
                        {"pairs", list({list({first, first}), list({second, first})})}}));
        old.relation("Leads").add(entity, entity == e1 ? e2 : e1, first);
    }
    Schema schema = release(2).component<Badge>("Badge").component<Squad>("Squad");
    schema.relation<Badge>("Leads");
    if (GENERATE(false, true)) {
        schema.migration(2, [](Migration& save) { (void)save.entities("Squad"); });
    }
    World world(schema);
    REQUIRE(world.restore(saved(old)));

    std::set<int> ids;
    const auto note = [&](const Badge& one) {
        CHECK(one.twin == one.id);
        ids.insert(one.id);
    };
    for (const Entity entity : {e1, e2}) {
        note(*world.get<Badge>(entity));
        note(*world.relation<Badge>().get(entity, entity == e1 ? e2 : e1));
        const Squad& members = *world.get<Squad>(entity);
        for (const Badge& one : members.many) note(one);
        for (const Badge& one : members.row) note(one);
        for (const auto& [key, mapped] : members.pairs) {
            note(key);
            note(mapped);
        }
        note(members.maybe.value());
    }
    CHECK(ids.size() == 22);
}

TEST_CASE("a new resource takes its default, and so does a new field of an old one", "[evolve]") {
    World world(release(2).resource<Gem>("Crown"));
    world.edit_resource<Gem>() = {1, 1};
    load(world, World(release(1)).snapshot());
    CHECK(world.resource<Gem>().power == 7);

    World old(release(1).resource("Crown", old_gem()));
    old.set_resource("Crown", gem());
    load(world, saved(old));
    CHECK(to_string(world.resource("Crown")) == "{id: 4, power: 7}");
}

TEST_CASE("payloads take their defaults, in pairs and in unread events", "[evolve]") {
    const bool was_tag = GENERATE(false, true);
    World old = world_of(
        release(1).relation("Gives", was_tag ? Type() : old_gem()).reader("Log", "Gives"), 2);
    if (was_tag) {
        old.relation("Gives").add(e1, e2);
    } else {
        old.relation("Gives").add(e1, e2, {});
        old.relation("Gives").set(e1, e2, object({{"id", 0}}));
    }
    Schema schema = release(2).relation<Gem>("Gives").reader("Log", "Gives");
    World world = loaded(schema, saved(old));
    CHECK(world.relation<Gem>().get(e1, e2)->power == 7);
    const std::vector<Value> events = world.snapshot().unread("Log");
    CHECK(events.size() == (was_tag ? 1U : 2U));
    CHECK(world.reader<Gem>("Log").next()->payload->power == 7);

    Value seen;
    World migrated =
        loaded(schema.migration(2, [&](Migration& save) { seen = save.unread("Log")[0]["value"]; }),
               saved(old));
    CHECK(to_string(seen) == (was_tag ? "{}" : "{id: 0}"));
    CHECK(migrated.snapshot().unread("Log") == events);
}

TEST_CASE("a migration sees no defaults, and what it leaves out takes them", "[evolve]") {
    Schema schema = release(2).component<Gem>("Box").relation<Gem>("Gives");
    schema.component<std::vector<Gem>>("Pile").migration(2, [](Migration& save) {
        CHECK(to_string(*save.find(e1, "Box")) == "{id: 4}");
        save.set(save.spawn(), "Box");
        CHECK(to_string(*save.find(e2, "Box")) == "{}");
        save.link(e1, "Gives", e2, gem());
        save.set(e1, "Pile", plain(list({})));
        (*save.find(e1, "Pile"))["value"].edit_items().push_back(gem());
    });
    const World world = loaded(schema, boxed(old_gem(), gem()));
    CHECK(world.relation<Gem>().get(e1, e2)->power == 7);
    CHECK(text_of(world, e1, "Box") == "{id: 4, power: 7}");
    CHECK(text_of(world, e2, "Box") == "{id: 0, power: 7}");
    CHECK(text_of(world, e1, "Pile") == "{value: [{id: 4, power: 7}]}");
}

} // namespace test::releases::defaults
