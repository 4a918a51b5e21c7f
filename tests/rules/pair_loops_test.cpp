#include "world/fixture.hpp"

namespace test::pair_loops {

using stele::PairTo;
using Body = stele::detail::FunctionRef<void(Entity source, Entity target)>;

/// `a` is paired with each of `ends`, as the source or as the target, by how the loop goes.
template <class R> struct Hub : FourEntities {
    explicit Hub(std::string way_of_looping) : way(std::move(way_of_looping)) {
        for (std::size_t i = 0; i < ends.size(); ++i) {
            R payload;
            auto& [number] = payload;
            number = static_cast<std::uint8_t>(i);
            pairs.add(source(i), target(i), payload);
        }
    }

    [[nodiscard]] bool of_sources() const { return way.find("source") != std::string::npos; }
    [[nodiscard]] Entity source(std::size_t i) const { return of_sources() ? ends[i] : a; }
    [[nodiscard]] Entity target(std::size_t i) const { return of_sources() ? a : ends[i]; }

    void loop(Body body) {
        const auto with_payload = [&](const R& payload) {
            const auto [number] = payload;
            body(a, ends[static_cast<std::size_t>(number)]);
        };
        if (way == "each_source") pairs.each_source(a, [&](Entity end) { body(end, a); });
        if (way == "each_target") pairs.each_target(a, [&](Entity end) { body(a, end); });
        if (way == "sources") {
            for (const Entity end : pairs.sources(a)) body(end, a);
        } else if (way == "targets") {
            for (const Entity end : pairs.targets(a)) body(a, end);
        } else if (way == "payloads") {
            for (const R& payload : pairs.payloads(a)) with_payload(payload);
        } else if (way == "edit_payloads") {
            for (const R& payload : pairs.edit_payloads(a)) with_payload(payload);
        }
    }

    std::string way;
    stele::Relation<R> pairs = world.relation<R>();
    Entities ends = world.spawn_many(40);
};

auto ways() {
    return Catch::Generators::values<std::string>(
        {"each_source", "each_target", "sources", "targets", "payloads", "edit_payloads"});
}

TEMPLATE_TEST_CASE("a loop may remove the pair that it is at, and still visits each once",
                   "[pair-loops]", Likes, Queue) {
    Hub<TestType> hub(GENERATE(ways()));
    const std::uint32_t every = GENERATE(1U, 2U, 3U);
    const bool by_despawn = GENERATE(false, true);
    CAPTURE(hub.way, every, by_despawn);
    Entities seen;
    std::size_t kept = 0;
    hub.loop([&](Entity source, Entity target) {
        const Entity end = seen.emplace_back(source == hub.a ? target : source);
        if (end.index() % every != 0) {
            ++kept;
        } else {
            CHECK((by_despawn ? hub.world.despawn(end) : hub.pairs.remove(source, target)));
        }
    });
    if (std::is_same_v<TestType, Likes>) std::ranges::sort(seen);
    CHECK(seen == hub.ends);
    CHECK(hub.pairs.size() == kept);
    round_trip(hub.world);
}

TEST_CASE("after any other change to its list, a loop's next step is misuse", "[pair-loops]") {
    Hub<Queue> hub(GENERATE(ways()));
    CAPTURE(hub.way);
    World& world = hub.world;
    auto& queue = hub.pairs;
    const auto add = [&] {
        hub.of_sources() ? queue.add(hub.b, hub.a, {}) : queue.add(hub.a, hub.b, {});
    };
    const auto remove = [&](std::size_t i) { queue.remove(hub.source(i), hub.target(i)); };
    std::function<void()> change;
    // The loop is at the pair 5.
    // clang-format off
    SECTION("add") { change = add; }
    SECTION("remove an earlier one") { change = [&] { remove(0); }; }
    SECTION("remove the next") { change = [&] { remove(6); }; }
    SECTION("remove a later one") { change = [&] { remove(30); }; }
    SECTION("remove its own and another") { change = [&] { remove(5), remove(30); }; }
    SECTION("remove one and add one") { change = [&] { remove(30), add(); }; }
    SECTION("remove its own and add one") { change = [&] { remove(5), add(); }; }
    SECTION("clear") { change = [&] { queue.clear(); }; }
    SECTION("despawn another") { change = [&] { world.despawn(hub.ends[30]); }; }
    SECTION("despawn the list's owner") { change = [&] { world.despawn(hub.a); }; }
    SECTION("restore") { change = [&] { world.restore(small_world()).value(); }; }
    // clang-format on
    SECTION("move") {
        change = [&] {
            queue.move(hub.source(30), hub.target(30), {.in_targets = 0, .in_sources = 0});
        };
    }
    SECTION("a queue that runs meanwhile") {
        change = [&] {
            const stele::Lock lock = world.lock();
            remove(30);
        };
    }
    int steps = 0;
    const auto body = [&](Entity, Entity) {
        if (steps++ == 5) change();
    };
    CHECK_THAT(misuse([&] { hub.loop(body); }),
               mentions(hub.of_sources() ? "Queue sources of 1v0 changed during a loop"
                                         : "Queue targets of 1v0 changed during a loop"));
    CHECK(steps == 6);
    round_trip(world);
}

TEST_CASE("under a lock a loop may change its list in any way", "[pair-loops]") {
    Hub<Queue> hub(GENERATE(ways()));
    int steps = 0;
    stele::Lock lock = hub.world.lock();
    hub.loop([&](Entity, Entity) { steps += hub.pairs.clear() == 0 ? 1 : 0; });
    lock.release();
    CHECK(steps == 40);
    CHECK(hub.pairs.size() == 0);
}

TEST_CASE("a loop may edit its payloads, and change everything else at once", "[pair-loops]") {
    Hub<Queue> hub(GENERATE(ways()));
    auto& queue = hub.pairs;
    queue.add(hub.c, hub.d, {});
    Entities seen;
    hub.loop([&](Entity source, Entity target) {
        seen.push_back(source == hub.a ? target : source);
        queue.edit(source, target)->ticket += 1;
        CHECK(queue.set(source, target, {queue.get(source, target)->ticket + 1}));
        CHECK(queue.add(target, source, {}));
        CHECK(queue.move(hub.c, hub.d, {.in_sources = 0}));
        CHECK(hub.world.add<Frozen>(seen.back()));
        CHECK(hub.world.despawn(hub.world.spawn(PairTo<Queue>(hub.b, {}))));
    });
    CHECK(seen == hub.ends);
    CHECK(queue.get(hub.source(7), hub.target(7))->ticket == 9);
}

TEST_CASE_METHOD(FourEntities, "a span of pairs that is kept past a change to them is misuse",
                 "[pair-loops]") {
    auto likes = world.relation<Likes>();
    for (const Entity target : {b, c, d}) likes.add(a, target, {});
    const stele::Targets targets = likes.targets(a);
    likes.add(b, a, {});
    CHECK((targets[1] == c && targets.front() == b && targets.back() == d));
    CHECK(Entities(targets.rbegin(), targets.rend()) == Entities{d, c, b});
    const std::span<const Entity> plain = targets;
    CHECK(plain[2] == d);

    const auto by_index = [&] {
        // NOLINTNEXTLINE(modernize-loop-convert): indexing is what is tested
        for (std::size_t i = 0; i < targets.size(); ++i) likes.remove(a, targets[i]);
    };
    CHECK_THAT(misuse(by_index), mentions("Likes targets of 1v0 changed"));
    CHECK_THAT(misuse([&] { (void)targets.begin(); }), mentions("Likes targets of 1v0 changed"));
}

TEST_CASE("a target that a loop holds by reference outlasts its pair", "[pair-loops]") {
    Hub<Likes> hub("targets");
    for (const auto& target : hub.pairs.targets(hub.a)) {
        if (target != hub.ends[0]) continue;
        hub.pairs.remove(hub.a, target);
        CHECK(target == hub.ends[0]);
    }
    CHECK(hub.pairs.size() == 39);
}

TEST_CASE("a loop over part of a list, or over sources by index, skips nothing", "[pair-loops]") {
    Hub<Likes> hub("targets");
    for (const Entity target : hub.pairs.targets(hub.a).subspan(3)) hub.pairs.remove(hub.a, target);
    CHECK(std::ranges::equal(hub.pairs.targets(hub.a), std::span(hub.ends).first(3)));
    const auto first_two = [&] {
        for (const Entity end : hub.pairs.targets(hub.a).first(2)) hub.pairs.remove(hub.a, end);
    };
    CHECK_THAT(misuse(first_two), mentions("Likes targets of 1v0 changed"));

    Hub<Likes> other("sources");
    const stele::Sources sources = other.pairs.sources(other.a);
    other.pairs.remove(sources[0], other.a);
    CHECK_THAT(misuse([&] { (void)sources[1]; }), mentions("Likes sources of 1v0 changed"));
    CHECK(sources[0] == other.ends[1]);
}

TEST_CASE_METHOD(FourEntities, "a loop notices a new target of an exclusive relation",
                 "[pair-loops]") {
    auto aims = world.relation<Aims>();
    aims.add(a, b, {});
    CHECK_THAT(misuse([&] { aims.each_target(a, [&](Entity) { aims.add(a, c, {}); }); }),
               mentions("Aims targets of 1v0 changed"));
    aims.add(b, c, {});
    aims.each_source(c, [&](Entity source) { aims.add(source, d, {}); });
    CHECK(listed(aims.sources(d)) == Entities{a, b});
}

TEST_CASE_METHOD(FourEntities, "despawning a target under ignore leaves a loop over targets alone",
                 "[pair-loops]") {
    auto remembers = world.relation<Remembers>();
    for (const Entity target : {b, c, d}) remembers.add(a, target);
    int steps = 0;
    for ([[maybe_unused]] const Entity target : remembers.targets(a)) {
        world.despawn(d);
        ++steps;
    }
    CHECK(steps == 3);
}

} // namespace test::pair_loops
