// A bridge to plain vectors.
#include "support/catch.hpp"
#include "support/game.hpp"

#include <stele/bridge.hpp>

namespace test::bridging {

using stele::ColumnReader;
using stele::ColumnWriter;
using stele::Entity;

/// A list in memory that it does not own, as in an arena. Its own bytes never change.
struct ArenaList {
    using value_type = int;
    [[nodiscard]] int* begin() const { return items->data(); }
    [[nodiscard]] int* end() const { return items->data() + items->size(); }
    [[nodiscard]] std::size_t size() const { return items->size(); }
    void clear() const { items->clear(); }
    void push_back(int item) const { items->push_back(item); }

    std::vector<int>* items = nullptr;
};
STELE_LIST(ArenaList);

struct Pooled {
    ArenaList list;
};
STELE_FIELDS(Pooled, list);

struct Squad {
    Name name;
    bool ready = false;
    std::vector<Health> members;
};
STELE_FIELDS(Squad, name, ready, members);

namespace {

/// It does whatever a test tells it to.
class Scripted : public stele::Bridge {
  public:
    explicit Scripted(stele::Schema schema = usual()) : Bridge(std::move(schema)) {}

    static stele::Schema usual() {
        return stele::Schema()
            .component<Position>("Position")
            .component<Name>("Name")
            .component<Frozen>("Frozen")
            .resource<Clock>("Clock");
    }

    std::function<void(ColumnWriter&)> writes = [](ColumnWriter& out) {
        out.resource("Clock", Clock{});
    };
    std::function<void(ColumnReader&)> reads = [](ColumnReader&) {};
    int commits = 0;

  private:
    void write(ColumnWriter& out) override { writes(out); }
    void read(ColumnReader& in) override { reads(in); }
    void commit() override { ++commits; }
};

struct Columns {
    explicit Columns(std::uint32_t count = 3000) {
        for (std::uint32_t i = count; i != 0; --i) {
            ids.emplace_back(i, i % 3);
            positions.push_back({static_cast<float>(i), 0});
            names.push_back({std::to_string(i)});
        }
        bridge.writes = [this](ColumnWriter& out) {
            out.entities(ids);
            out.component("Position", ids, positions);
            out.component("Name", ids, names);
            out.resource("Clock", Clock{});
        };
    }

    Entities ids;
    std::vector<Position> positions;
    std::vector<Name> names;
    Scripted bridge;
};

} // namespace

TEST_CASE("a bridge's snapshot is that of a world with the same columns", "[bridge]") {
    const stele::ComponentOptions own{stele::own_aspect};
    stele::World world(stele::Schema()
                           .component<Position>("Position", own)
                           .component<Name>("Name", own)
                           .component<Frozen>("Frozen", own)
                           .resource<Clock>("Clock"));
    const Entities ids{world.spawn(Name{"a"}), world.spawn(Name{"b"}, Frozen{})};
    const Entity dead = world.spawn();
    world.despawn(dead);
    world.edit_resource<Clock>().turn = 4;

    Scripted bridge;
    bridge.writes = [&](ColumnWriter& out) {
        out.entities(ids);
        out.free_slots(Entities{{9, 0}, {dead.index(), 1}});
        out.component("Name", ids, std::vector<Name>{{"a"}, {"b"}});
        out.tag("Frozen", std::span(ids).last(1));
        out.resource("Clock", Clock{4});
    };
    CHECK(bridge.snapshot().hash() == world.snapshot().hash());

    bridge.reads = [&](ColumnReader& in) {
        CHECK(in.entities() == ids);
        CHECK(in.free_slots() == Entities{{dead.index(), 1}});
        CHECK(in.owners("Frozen") == Entities{ids[1]});
        CHECK(in.values<Name>("Name").at(1).text == "b");
        CHECK(in.values<Position>("Position").empty());
        Clock clock;
        in.resource("Clock", clock);
        CHECK(clock.turn == 4);
    };
    bridge.restore(world.snapshot()).value();
    CHECK(bridge.commits == 1);
}

TEST_CASE_METHOD(Columns, "a column is the same in any pieces", "[bridge]") {
    const stele::Snapshot whole = bridge.snapshot();
    const auto cut = [](const auto& all) {
        const std::span values(all);
        return std::vector{values.first(1), values.first(0), values.subspan(1, 2100),
                           values.subspan(2101)};
    };
    bridge.writes = [&](ColumnWriter& out) {
        out.component_in_pieces("Name", ids, cut(names));
        out.component_in_pieces("Position", ids, cut(positions));
        out.resource("Clock", Clock{});
        out.entities(ids);
    };
    CHECK(bridge.snapshot().hash() == whole.hash());
    CHECK(bridge.snapshot().pages(whole).pages == 0);
}

TEST_CASE("a snapshot sees a change that leaves an object's own bytes alone", "[bridge]") {
    Scripted bridge(stele::Schema().resource<Pooled>("Pooled").resource<Squad>("Squad"));
    std::vector<int> arena{1};
    Squad squad{{std::string(40, 'a')}, false, {{false, 1}, {true, 2}}};
    bridge.writes = [&](ColumnWriter& out) {
        out.resource("Pooled", Pooled{{&arena}});
        out.resource("Squad", squad);
    };
    std::set<std::uint64_t> hashes{bridge.snapshot().hash()};
    const auto is_seen = [&] { return hashes.insert(bridge.snapshot().hash()).second; };
    CHECK_FALSE(is_seen());
    arena[0] = 2;
    CHECK(is_seen());
    squad.members[1].hp = 3;
    CHECK(is_seen());
    squad.name.text[39] = 'b';
    CHECK(is_seen());
    squad.ready = true;
    CHECK(is_seen());
    squad.members.pop_back();
    CHECK(is_seen());
}

TEST_CASE_METHOD(Columns, "a rollback is told which rows differ", "[bridge]") {
    const stele::Snapshot before = bridge.snapshot();
    names[2500].text = "changed";
    const bool keeps = GENERATE(false, true);
    bridge.reads = [&](ColumnReader& in) {
        CHECK(in.entities_differ() == !keeps);
        CHECK(in.resource_differs("Clock") == !keeps);
        CHECK(in.changes("Position").rows.size() == (keeps ? 0 : 3));
        const stele::ColumnChanges changes = in.changes("Name");
        CHECK(changes.owners == !keeps);
        CHECK(changes.rows.back().end == 3000);
        REQUIRE(changes.rows.front().first == (keeps ? 2048 : 0));
        CHECK(in.changed_values<Name>("Name")[2500 - changes.rows.front().first].text == "500");
    };
    bridge.restore(before, {.keep_transient = keeps}).value();
}

TEST_CASE_METHOD(Columns, "columns that break a rule are never a snapshot", "[bridge]") {
    const stele::Snapshot good = bridge.snapshot();
    const auto refusal = [&](std::function<void(ColumnWriter&)> more) {
        const auto usual = bridge.writes;
        bridge.writes = [&](ColumnWriter& out) {
            usual(out);
            more(out);
        };
        std::string message = misuse([&] { (void)bridge.snapshot(); });
        bridge.writes = usual;
        CHECK(bridge.snapshot().hash() == good.hash());
        return message;
    };
    const auto frozen = [&](const Entities& owners) {
        return refusal([&](ColumnWriter& out) { out.tag("Frozen", owners); });
    };
    CHECK_THAT(frozen({{1, 2}}), mentions("1v2, which is not alive"));
    CHECK_THAT(frozen({ids[0], ids[0]}), mentions("two rows"));
    CHECK_THAT(frozen({Entity()}), mentions("null"));
    CHECK_THAT(frozen({{1U << 25, 0}}), mentions("max_index"));
    CHECK_THAT(refusal([&](ColumnWriter& out) {
                   out.free_slots(Entities{{1, 5}});
               }),
               mentions("slot 1 cannot be listed as free"));
    CHECK_THAT(refusal([&](ColumnWriter& out) { out.entities(ids); }), mentions("twice"));
    CHECK_THAT(refusal([&](ColumnWriter& out) { out.tag("Frosen", ids); }),
               mentions("did you mean \"Frozen\""));
    CHECK_THAT(refusal([&](ColumnWriter& out) { out.resource("Clock", Name{}); }),
               mentions("another C++ type"));
    CHECK_THAT(refusal([&](ColumnWriter&) { (void)bridge.snapshot(); }),
               mentions("during a snapshot"));
    positions.pop_back();
    CHECK_THAT(misuse([&] { (void)bridge.snapshot(); }), mentions("3000 owners of Position"));
    bridge.writes = [](ColumnWriter&) {};
    CHECK_THAT(misuse([&] { (void)bridge.snapshot(); }), mentions("not write its resource Clock"));
}

TEST_CASE("a bridge refuses what it could not keep", "[bridge]") {
    Scripted bridge;
    stele::World world(game_schema());
    world.spawn(Health{});
    CHECK_THAT(failure(bridge.restore(world.snapshot())), mentions("Health"));
    stele::Schema with_mod = Scripted::usual();
    with_mod.extend(stele::Schema::for_module("mod", 1).component<Glow>("Glow")).value();
    stele::World modded(with_mod);
    modded.spawn(Glow{});
    CHECK_THAT(failure(bridge.restore(modded.snapshot())), mentions("Glow"));
    CHECK(bridge.commits == 0);
    CHECK_THAT(misuse([&] { (void)bridge.restore({}, {.unknown = stele::Unknown::carry}); }),
               mentions("cannot carry"));
    CHECK(bridge.restore(modded.snapshot(), {.unknown = stele::Unknown::drop}));
    CHECK_THAT(misuse([] { (void)Scripted(game_schema()).snapshot(); }),
               mentions("cannot have the relation"));
}

TEST_CASE("the layout resource is layout to a diff, a patch and a merge", "[bridge]") {
    stele::World world(
        stele::Schema().resource<Clock>(stele::layout_resource).component<Name>("Name"));
    const Entity named = world.spawn(Name{"old"});
    const stele::Snapshot base = world.snapshot();
    const auto side = [&](std::uint32_t turn, const char* name) {
        world.edit_resource<Clock>().turn = turn;
        world.set(named, Name{name});
        return world.snapshot();
    };
    const auto turn_in = [](const stele::Snapshot& snapshot) {
        return snapshot.resource(stele::layout_resource)["turn"].as_int();
    };
    CHECK(to_text(diff(base, side(1, "old"))) == "~ layout\n    turn           0 -> 1\n");
    CHECK(diff(base, side(1, "old"), {.ignore_layout = true}).empty());

    const auto changes = stele::changes_from_json(to_json(diff(base, side(1, "new")))).value();
    CHECK(patch(base, changes).value().hash() == side(1, "new").hash());
    CHECK(patch(side(2, "old"), changes).value().hash() == side(2, "new").hash());

    CHECK(turn_in(*merge(base, side(1, "old"), side(2, "new")).value().world) == 1);
    CHECK(turn_in(*merge(base, side(0, "new"), side(2, "old")).value().world) == 2);
}

} // namespace test::bridging
