// Deltas for the network.
#include "support/float_modes.hpp"
#include "support/limits.hpp"
#include "support/random_play.hpp"
#include "support/saves.hpp"

#include <cmath>

namespace test::network {

using stele::ErrorCode;
using stele::Snapshot;
using stele::World;
using Delta = std::vector<std::byte>;

/// A world in which everything moves by its velocity, before and after one step.
std::pair<Snapshot, Snapshot> one_step(std::size_t count) {
    World world(game_schema());
    std::mt19937 random(1);
    const auto any = [&] { return static_cast<float>(random() % 100'000) / 777; };
    for (std::size_t i = 0; i < count; ++i) {
        world.spawn(Position{any(), any()}, Velocity{any(), any()});
    }
    const Snapshot before = world.snapshot();
    world.query<Position, const Velocity>().each([](Position& at, const Velocity& velocity) {
        at = {at.x + velocity.x * 0.02F, at.y + velocity.y * 0.02F};
    });
    return {before, world.snapshot()};
}

TEST_CASE("a peer follows a game by deltas alone", "[codec]") {
    const unsigned seed = GENERATE(range(1U, 9U));
    RandomPlay play(seed);
    World world(game_schema());
    play.populate(world);
    Snapshot sent;
    Snapshot received;
    for (int tick = 0; tick < (seed % 4 == 0 ? 4 : 40); ++tick) {
        CAPTURE(seed, tick);
        play.play(world, play.below(60));
        if (tick == 2) world.extend(stele::Schema().resource("Wind", stele::TypeKind::f32)).value();
        const Snapshot now = world.snapshot().with_metadata({{"level", std::to_string(tick / 3)}});
        received = *apply_delta(received, *to_delta(sent, now));
        REQUIRE((*to_bytes(received) == *to_bytes(now)));
        sent = now;
    }
}

TEST_CASE("a delta is small when little is new", "[codec]") {
    const auto [before, after] = one_step(3000);
    CHECK(to_delta(before, before)->size() < 50);
    CHECK(to_bytes(after)->size() > 25'000);
    CHECK(to_delta(before, after)->size() < 250);
}

TEST_CASE("a delta refuses any base but its own", "[codec]") {
    const Delta delta = *to_delta(at_turn(1), at_turn(2));
    CHECK(told(apply_delta(*stele::from_bytes(*to_bytes(at_turn(1))), delta)) == "turn 2");
    CHECK(code_of(apply_delta(at_turn(2), delta)) == ErrorCode::conflict);
    CHECK_THAT(failure(stele::apply_delta({}, delta)), mentions(stele::to_hex(at_turn(1).hash())));

    const Snapshot with_unused_type = at_turn(1, clock_schema().component<Glow>("Glow"));
    REQUIRE(with_unused_type.hash() == at_turn(1).hash());
    CHECK_THAT(failure(apply_delta(with_unused_type, delta)), mentions("other types"));
}

TEST_CASE("a delta that was changed or cut is refused", "[codec]") {
    const auto [before, after] = one_step(20);
    const Delta delta = *to_delta(before, after);
    for (std::size_t at = 0; at < delta.size(); ++at) {
        CAPTURE(at);
        Delta flipped = delta;
        flipped[at] ^= std::byte{1} << at % 8;
        CHECK(code_of(apply_delta(before, flipped)) ==
              (at < 4 ? ErrorCode::foreign : ErrorCode::damaged));
        CHECK(code_of(apply_delta(before, std::span(delta).first(at))) == ErrorCode::damaged);
    }
    CHECK_THAT(failure(apply_delta(before, *to_bytes(after))), mentions("it is a .stele file"));
    CHECK_THAT(failure(stele::from_bytes(delta)), mentions("it is a delta"));
}

TEST_CASE("a delta is made under the limits that it is applied under", "[codec]") {
    const std::vector<Snapshot> states = seeded_states(1, 2);
    const Snapshot base = GENERATE(true, false) ? states[0] : Snapshot();
    for (const NamedLimit& limit : every_limit) {
        const std::uint64_t least = limit.tightest(
            [&](const stele::Limits& limits) { return bool(to_delta(base, states[1], limits)); });
        CAPTURE(limit.name, least);
        const Delta delta = *to_delta(base, states[1], limit.at(least));
        CHECK(apply_delta(base, delta, limit.at(least))->hash() == states[1].hash());
        limit.check_refusal(apply_delta(base, delta, limit.at(least - 1)));
    }
}

TEST_CASE("a delta gives the same bits whatever the floats and the processor's modes", "[codec]") {
    World world(game_schema());
    world.restore(one_step(600).first).value();
    constexpr std::array odd{0x0000'0001U, 0x807F'FFFFU, 0x0080'0000U, 0x8000'0000U, 0x7F80'0000U,
                             0xFFC0'0123U, 0x7F80'0001U, 0x7F7F'FFFFU, 0x2A80'0000U, 0x5480'0000U};
    std::size_t row = 0;
    world.query<Position, Velocity>().each([&](Position& at, Velocity& velocity) {
        if (row < 100) at.x = std::bit_cast<float>(odd[row / 10]);
        if (row < 100) velocity.x = std::bit_cast<float>(odd[row % 10]);
        ++row;
    });
    const Snapshot before = world.snapshot();
    world.query<Position, const Velocity>().each([](Position& at, const Velocity& velocity) {
        at = {at.x + velocity.x * 0.3F, std::round(at.y * 10 + 3) / 10};
    });
    const Snapshot after = world.snapshot();
    const Delta usual = *to_delta(before, after);
    CHECK(usual.size() < 1500);

    const OddFloatModes modes;
    CHECK(apply_delta(before, usual)->hash() == after.hash());
    CHECK((*to_delta(before, after) == usual));
    CHECK(OddFloatModes::are_set());
}

} // namespace test::network
