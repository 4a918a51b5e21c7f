// Lists of pairs that are long enough to put off their shifts, to be ranked, and to fill many
// pages.
#include "support/allocations.hpp"
#include "world/fixture.hpp"

#include <stele/codec.hpp>
#include <stele/patch.hpp>

#include <algorithm>
#include <random>
#include <thread>

namespace test::long_lists {

using stele::Cleanup;
using stele::Type;
using stele::TypeKind;

struct Holds {
    std::uint32_t number = 0;
};
STELE_FIELDS(Holds, number);

stele::Schema holding(const stele::RelationOptions& options) {
    stele::Schema schema;
    schema.relation<Holds>("Holds", options);
    return schema;
}

template <class List> Entities copy_of(const List& list) { return {list.begin(), list.end()}; }

/// One entity with a long list on one side, and a plain vector of the same.
struct Hub {
    Hub(bool of_targets, std::size_t size) : targets(of_targets) {
        for (std::size_t i = 0; i < size; ++i) insert(SIZE_MAX);
    }

    void insert(std::size_t position) {
        const Entity other = world.spawn();
        REQUIRE((targets ? holds.insert(hub, other, {.in_targets = position}, {other.index()})
                         : holds.insert(other, hub, {.in_sources = position}, {other.index()})));
        list.insert(list.begin() + static_cast<std::ptrdiff_t>(std::min(position, list.size())),
                    other);
    }
    Entity take(std::size_t position) {
        const Entity taken = list[position];
        list.erase(list.begin() + static_cast<std::ptrdiff_t>(position));
        return taken;
    }
    void move(std::size_t from, std::size_t to) {
        const Entity other = take(from);
        REQUIRE((targets ? holds.move(hub, other, {.in_targets = to})
                         : holds.move(other, hub, {.in_sources = to})));
        list.insert(list.begin() + static_cast<std::ptrdiff_t>(std::min(to, list.size())), other);
    }
    void remove(std::size_t position) {
        const Entity other = take(position);
        REQUIRE((targets ? holds.remove(hub, other) : holds.remove(other, hub)));
        REQUIRE_FALSE((targets ? holds.has(hub, other) : holds.has(other, hub)));
    }
    [[nodiscard]] bool agrees() const {
        if (!targets) return copy_of(holds.sources(hub)) == list;
        return std::ranges::equal(std::span<const Entity>(holds.targets(hub)), list) &&
               std::ranges::equal(std::span<const Holds>(holds.payloads(hub)), list, {},
                                  &Holds::number, &Entity::index);
    }

    bool targets;
    World world{holding({.ordered = true}), {.check_stale_writes = false}};
    stele::Relation<Holds> holds = world.relation<Holds>();
    Entity hub = world.spawn();
    Entities list;
};

TEST_CASE("a long ordered list has the order of a plain vector, on either side", "[world]") {
    for (const bool targets : {true, false}) {
        for (const std::size_t size : {10U, 150U, 3000U}) {
            CAPTURE(targets, size);
            std::mt19937 random(static_cast<unsigned>(size));
            Hub hub(targets, size);
            Snapshot saved = hub.world.snapshot();
            Entities saved_list = hub.list;
            const auto position = [&]() -> std::size_t {
                const std::size_t count = hub.list.size();
                return std::array<std::size_t, 5>{0, count / 2, count + 1, random() % count,
                                                  random() % count}[random() % 5];
            };
            for (std::size_t round = 0; round < 24; ++round) {
                // Bursts that grow the list, keep its size and shrink it, with no read between.
                const std::size_t inserts = std::array{7U, 3U, 1U}[round / 2 % 3];
                for (std::size_t left = std::array{1U, 40U, 3U, 700U}[round % 4]; left != 0;
                     --left) {
                    const std::size_t choice = random() % 10;
                    if (choice < inserts || hub.list.size() < 3) {
                        hub.list.empty() ? hub.insert(0) : hub.insert(position());
                    } else if (choice < 7) {
                        hub.remove(random() % hub.list.size());
                    } else if (choice == 7) {
                        hub.world.despawn(hub.take(random() % hub.list.size()));
                    } else {
                        const std::size_t from = std::min(position(), hub.list.size() - 1);
                        hub.move(from, position());
                    }
                }
                if (round % 7 == 5) {
                    hub.world.restore(saved).value();
                    hub.list = saved_list;
                } else if (round % 7 == 3) {
                    saved = hub.world.snapshot();
                    saved_list = hub.list;
                }
                REQUIRE(hub.agrees());
                if (round % 6 == 5) hub.world.check().value();
            }
            while (hub.list.size() > 1) hub.remove(random() % hub.list.size());
            REQUIRE(hub.agrees());
            hub.remove(0);
            hub.world.check().value();
        }
    }
}

TEST_CASE("a long ordered list can be used as a queue from either end", "[world]") {
    Hub hub(true, 100);
    for (std::size_t i = 0; i < 900; ++i) {
        i < 300 ? hub.insert(1) : i < 600 ? hub.move(1, hub.list.size() - 3) : hub.move(397, 2);
        if (i % 50 == 0) REQUIRE(hub.agrees());
    }
    REQUIRE(hub.agrees());
    hub.world.check().value();
}

TEST_CASE("reading a long list after inserts moves no payload that is referred to", "[world]") {
    Hub hub(true, 500);
    for (std::size_t i = 0; i < 100; ++i) hub.insert(250);
    Holds* payload = hub.holds.edit(hub.hub, hub.list[250]);
    REQUIRE(hub.agrees());
    CHECK(payload == &hub.holds.payloads(hub.hub)[250]);
}

TEST_CASE("any number of threads may be the first to read a long list after inserts", "[world]") {
    Hub hub(true, 500);
    for (std::size_t round = 0; round < 10; ++round) {
        for (std::size_t i = 0; i < 100; ++i) hub.insert(200 + i % 7);
        hub.remove(300);
        const Entity other = hub.list[203];
        std::array<bool, 4> right{};
        std::array threads{
            std::thread([&] { right[0] = hub.agrees(); }),
            std::thread([&] { right[1] = hub.holds.has(hub.hub, other); }),
            std::thread([&] { right[2] = hub.holds.get(hub.hub, other)->number == other.index(); }),
            std::thread([&] { right[3] = hub.holds.sources(other).front() == hub.hub; })};
        for (std::thread& thread : threads) thread.join();
        CHECK(right == std::array{true, true, true, true});
    }
}

TEST_CASE("a despawned source's pairs are reported in their order after inserts", "[world]") {
    Hub hub(true, 300);
    Entities reported;
    hub.world.on_pair<Holds>(
        [&](const stele::Event<Holds>& event) { reported.push_back(event.target); });
    for (std::size_t i = 0; i < 50; ++i) hub.insert(150);
    hub.remove(140);
    reported.clear();
    hub.world.despawn(hub.hub);
    CHECK(reported == hub.list);
}

/// Random changes to a few long lists and their short neighbours, with few pairs to a page.
class PagedLists {
  public:
    using MakePayload = std::function<Value(std::uint32_t number)>;

    PagedLists(const Type& payload, const stele::RelationOptions& options, std::size_t length,
               MakePayload make)
        : world(schema_with(payload, options), {.check_stale_writes = false}),
          ordered_(options.ordered), make_(std::move(make)) {
        const Entities all = world.spawn_many(5000);
        sources_ = {all[0], all[1], all[2], all[600], all[601], all[1000], all[1500]};
        // Among the targets are all those that start a page.
        for (std::size_t i = 1600; i < all.size(); ++i) {
            const bool starts_page = all[i].index() * 0x9E37'79B1U < 1U << 23;
            if (starts_page || i % (2400 / length) == 0) targets_.push_back(all[i]);
            if (starts_page) page_starts_.push_back(all[i]);
        }
        for (const Entity source : sources_) {
            const bool is_long = source == all[1] || source == all[601];
            for (const Entity target : targets_) {
                if (random() % targets_.size() < (is_long ? length : 3)) set(source, target);
            }
        }
    }

    void change() {
        const Entity source = random() % 2 == 0 ? sources_[1] : any(sources_);
        const Entity target = any(random() % 4 == 0 ? page_starts_ : targets_);
        auto pairs = world.relation("To");
        const std::size_t choice = random() % 32;
        if (choice < 14) {
            set(source, target);
        } else if (choice < 24 || (choice < 30 && !ordered_)) {
            pairs.remove(source, target);
        } else if (choice < 27) {
            pairs.move(source, target, {.in_targets = random() % targets_.size()});
        } else if (choice < 30) {
            pairs.move(source, target, {.in_sources = random() % 3});
        } else if (choice == 30) {
            world.despawn(target);
        } else if (source != sources_[1]) {
            pairs.remove_targets(source);
        }
    }

    World world;
    std::mt19937 random{7};

  private:
    static stele::Schema schema_with(const Type& payload, const stele::RelationOptions& options) {
        stele::Schema schema;
        schema.relation("To", payload, options);
        return schema;
    }
    Entity any(const Entities& list) { return list[random() % list.size()]; }
    void set(Entity source, Entity target) {
        world.relation("To").set(source, target, make_(static_cast<std::uint32_t>(random() % 50)));
    }

    bool ordered_;
    MakePayload make_;
    Entities sources_;
    Entities targets_;
    Entities page_starts_;
};

void play(PagedLists lists) {
    World& world = lists.world;
    std::vector<Snapshot> history{world.snapshot()};
    for (std::size_t round = 0; round < 60; ++round) {
        CAPTURE(round);
        for (std::size_t left = round % 10 == 9 ? 40 : 1 + round % 3; left != 0; --left) {
            lists.change();
        }
        const Snapshot earlier =
            history[history.size() - 1 - lists.random() % std::min<std::size_t>(history.size(), 4)];
        const Snapshot full = world.full_snapshot();
        if (round % 4 != 3) {
            history.push_back(world.snapshot());
            REQUIRE(history.back().hash() == full.hash());
        }
        const stele::Diff changes = stele::diff(earlier, full);
        REQUIRE(stele::patch(earlier, changes.changes()).value().hash() == full.hash());
        REQUIRE(stele::patch(full, changes.changes(), {.reverse = true}).value().hash() ==
                earlier.hash());
        if (round % 2 == 1) {
            world.restore(earlier).value();
            REQUIRE(world.full_snapshot().hash() == earlier.hash());
            if (round % 3 == 0) world.check().value();
        }
    }
    world.check().value();
    stele::verify(world.snapshot()).value();
}

TEST_CASE("snapshots, restores, diffs and patches of long lists are exact", "[world]") {
    const auto bytes = [](std::size_t size) {
        return Type::structure(
            {{"number", TypeKind::u32}, {"rest", Type::array(TypeKind::u64, size / 8)}});
    };
    const auto number = [](std::uint32_t value) { return Value::object({{"number", value}}); };
    SECTION("unordered") { play({bytes(240), {}, 150, number}); }
    SECTION("ordered, with dead targets") {
        play({bytes(240), {.ordered = true, .on_target_despawn = Cleanup::ignore}, 200, number});
    }
    SECTION("short, but of several pages") { play({bytes(2400), {.ordered = true}, 16, number}); }
    SECTION("with tails and large values") {
        play(
            {Type::structure({{"text", TypeKind::string}}),
             {.ordered = true},
             100,
             [](std::uint32_t value) {
                 return Value::object({{"text", std::string(value == 0 ? 5000 : value * 16, 'x')}});
             }});
    }
}

TEST_CASE("a rollback brings back the long list of a source that a cascade took", "[world]") {
    World world(holding({.ordered = true, .on_target_despawn = Cleanup::cascade}));
    auto holds = world.relation<Holds>();
    const Entities sources = world.spawn_many(2);
    const Entities targets = world.spawn_many(3000);
    for (const Entity target : targets) holds.add(sources[0], target, {1});
    for (const Entity target : std::span(targets).first(2000)) holds.add(sources[1], target, {2});
    const Snapshot before = world.snapshot();
    holds.remove(sources[0], targets[1000]);
    world.despawn(targets[2500]);
    CHECK_FALSE(world.alive(sources[0]));
    CHECK(world.snapshot().hash() == world.full_snapshot().hash());
    world.restore(before).value();
    CHECK(copy_of(holds.targets(sources[0])) == targets);
    world.check().value();
}

struct ManyTargets {
    explicit ManyTargets(bool ordered)
        : world(holding({.ordered = ordered}), {.check_stale_writes = false}) {
        for (const Entity target : targets) holds.add(source, target, {1});
    }

    World world;
    stele::Relation<Holds> holds = world.relation<Holds>();
    Entity source = world.spawn();
    Entity spare = world.spawn();
    Entities targets = world.spawn_many(20'000);
};

TEST_CASE("a snapshot sees each write through a reference to a long list's payload", "[world]") {
    ManyTargets many(false);
    World& world = many.world;
    const auto is_seen = [&] { return world.snapshot().hash() == world.full_snapshot().hash(); };
    Holds* early = many.holds.edit(many.source, many.targets[5]);
    const Snapshot first = world.snapshot();
    early->number = 2;
    CHECK(is_seen());

    many.holds.add(many.source, many.spare, {1});
    const Snapshot second = world.snapshot();
    Holds* one = many.holds.edit(many.source, many.targets[9000]);
    CHECK(is_seen());
    one->number = 3;
    CHECK(is_seen());
    world.restore(second).value();
    CHECK(one->number == 1);
    one->number = 4;
    CHECK(is_seen());

    const std::span<Holds> all = many.holds.edit_payloads(many.source);
    CHECK(is_seen());
    all[15'000].number = 5;
    CHECK(is_seen());

    world.restore(first).value();
    world.query<>().each_pair<Holds>([](Entity, Entity target, Holds& pair) {
        pair.number += target.index() % 7000 == 0 ? 1U : 0U;
    });
    CHECK(is_seen());
}

TEST_CASE("a change to one of very many targets makes nothing the size of the list", "[world]") {
    for (const bool ordered : {false, true}) {
        ManyTargets many(ordered);
        World& world = many.world;
        const Entity source = many.source;
        const Entity target = many.targets[9000];
        // The first long shift may be put off, and then costs a pass over the list.
        many.holds.remove(source, many.targets[8000]);
        const Snapshot before = world.snapshot();
        (void)before.alive(source);
        const std::array<std::function<void()>, 4> changes{
            [&] { many.holds.set(source, target, {2}); },
            [&] { many.holds.add(source, many.spare, {2}); },
            [&] { many.holds.remove(source, target); },
            [&] { many.holds.edit(source, target)->number = 2; }};
        for (const std::function<void()>& change : changes) {
            Snapshot after;
            std::vector<stele::Change> listed;
            // A target alone takes 8 bytes.
            const std::size_t too_much = many.targets.size() * 4;
            CHECK(largest_allocation_in([&] {
                      change();
                      after = world.snapshot();
                  }) < too_much);
            CHECK(largest_allocation_in([&] { world.restore(before).value(); }) < too_much);
            CHECK(largest_allocation_in([&] { (void)stele::to_delta(before, after).value(); }) <
                  too_much);
            (void)after.alive(source);
            CHECK(largest_allocation_in([&] { listed = stele::diff(before, after).changes(); }) <
                  too_much);
            CHECK(allocations_in([&] { after = stele::patch(before, listed).value(); }) < 1000);
            CHECK(after.hash() != before.hash());
        }
        CHECK(world.full_snapshot().hash() == before.hash());
    }
}

TEST_CASE("a list that was once very long is laid out at the cost of its present size", "[world]") {
    Hub hub(true, 10'000);
    while (hub.list.size() > 300) hub.remove(hub.list.size() - 1);
    for (std::size_t i = 0; i < 40; ++i) {
        hub.remove(100 + i);
        hub.move(i, 150);
    }
    CHECK(largest_allocation_in([&] { (void)hub.holds.targets(hub.hub); }) < std::size_t{300} * 32);
    CHECK(hub.agrees());
    for (const Entity target : hub.list) REQUIRE(hub.holds.has(hub.hub, target));
}

TEST_CASE("a patch of every pair of a long list costs in proportion to the list", "[world]") {
    const auto bytes_to_patch = [](std::size_t length) {
        stele::Schema schema;
        schema.relation("To", Type::structure({{"text", TypeKind::string}}));
        World world(schema);
        const Entity source = world.spawn();
        for (const Entity target : world.spawn_many(length)) {
            world.relation("To").add(source, target, Value::object({{"text", "a"}}));
        }
        const Snapshot before = world.snapshot();
        world.despawn(source);
        const Snapshot after = world.snapshot();
        const std::vector<stele::Change> changes = stele::diff(before, after).changes();
        Snapshot patched;
        const std::size_t bytes =
            bytes_allocated_in([&] { patched = stele::patch(before, changes).value(); });
        CHECK(patched.hash() == after.hash());
        return bytes;
    };
    CHECK(bytes_to_patch(2000) < 12 * bytes_to_patch(200));
}

TEST_CASE("the diff of a long list whose last pair filled a gap has both whole lists", "[world]") {
    ManyTargets many(false);
    const Snapshot before = many.world.snapshot();
    many.holds.remove(many.source, many.targets[9000]);
    const std::vector<stele::Change> changes = stele::diff(before, many.world.snapshot()).changes();
    REQUIRE(changes.size() == 2);
    CHECK(changes[0].op == stele::Change::Op::unlink);
    CHECK(changes[0].target == many.targets[9000]);
    CHECK(changes[1].op == stele::Change::Op::layout);
    const auto listed = [](const Entities& list) {
        return Value::list({list.begin(), list.end()});
    };
    CHECK(*changes[1].before == listed(many.targets));
    CHECK(*changes[1].after == listed(copy_of(many.holds.targets(many.source))));
}

} // namespace test::long_lists
