#include "support/folder.hpp"
#include "support/limits.hpp"

namespace test::codec_limits {

using stele::Limits;
using stele::Snapshot;
using stele::Type;
using stele::TypeKind;

Snapshot world_of(const Type& resource) {
    return *stele::SnapshotBuilder(stele::Schema().resource("R", resource), {.max_depth = 64})
                .build();
}

/// Seeded ones, and those whose weight lies where theirs does not.
std::vector<Snapshot> worlds() {
    const Type cell = Type::structure({{"who", TypeKind::entity}, {"name", TypeKind::string}});
    return {Snapshot(), world_of(Type::array(Type::array(cell, 400), 3)), seeded_states(1, 1)[0],
            seeded_states(2, 3)[2], seeded_states(4, 1)[0]};
}

TEST_CASE("what was saved in memory loads under the same limits, and under no tighter ones",
          "[codec]") {
    for (const Snapshot& world : worlds()) {
        for (const NamedLimit& limit : every_limit) {
            const std::uint64_t least = limit.tightest(
                [&](const Limits& limits) { return bool(stele::to_bytes(world, limits)); });
            CAPTURE(world.size(), limit.name, least);
            const auto bytes = *stele::to_bytes(world, limit.at(least));
            CHECK(stele::from_bytes(bytes, limit.at(least))->hash() == world.hash());
            CHECK(stele::from_bytes(bytes, limit.at(UINT64_MAX))->hash() == world.hash());
            if (least == 0) continue;
            limit.check_refusal(stele::to_bytes(world, limit.at(least - 1)));
            for (const std::uint64_t less : {least - 1, least / 2, std::uint64_t{0}}) {
                limit.check_refusal(stele::from_bytes(bytes, limit.at(less)));
            }
        }
    }
}

TEST_CASE("a saved file loads under the same limits, and a refused save leaves the old one",
          "[codec]") {
    const std::string name = GENERATE("slot.json", "slot.stele");
    const Folder folder;
    for (const Snapshot& world : {Snapshot(), seeded_states(1, 1)[0], seeded_states(2, 3)[2]}) {
        const auto save = [&](const Limits& limits) {
            return stele::save(world, folder / name, {limits});
        };
        for (const NamedLimit& limit : every_limit) {
            const std::uint64_t least =
                limit.tightest([&](const Limits& limits) { return bool(save(limits)); });
            CAPTURE(name, world.size(), limit.name, least);
            REQUIRE(save(limit.at(least)));
            for (const std::uint64_t enough : {least, std::uint64_t{UINT64_MAX}}) {
                CHECK(stele::load(folder / name, {limit.at(enough)})->hash() == world.hash());
            }
            if (least == 0) continue;
            for (const std::uint64_t less : {least - 1, least / 2, std::uint64_t{0}}) {
                limit.check_refusal(stele::load(folder / name, {limit.at(less)}));
            }
            folder.write(name, "the old save");
            limit.check_refusal(save(limit.at(least - 1)));
            CHECK(folder.read(name) == "the old save");
            CHECK(folder.names() == std::vector{name});
        }
    }
}

TEST_CASE("a world past the default limits loads when they are raised", "[codec]") {
    const Limits raised{.max_bytes = UINT64_MAX, .max_index = 4'000'000'000, .max_depth = 64};
    stele::SnapshotBuilder far(stele::Schema(), raised);
    REQUIRE(far.spawn({4'000'000'000, 0}));
    Type deep = TypeKind::u8;
    while (deep.depth() < Type::max_depth - 2) deep = Type::structure({{"inner", deep}});
    for (const auto& [world, limit] : {std::pair(*far.build(), every_limit[3]),
                                       std::pair(world_of(Type::list(deep)), every_limit[4])}) {
        limit.check_refusal(stele::to_bytes(world));
        limit.check_refusal(stele::from_bytes(*stele::to_bytes(world, raised)));
        limit.check_refusal(stele::from_json(stele::to_json(world)));
        CHECK(stele::from_bytes(*stele::to_bytes(world, raised), raised)->hash() == world.hash());
        CHECK(stele::from_json(stele::to_json(world), raised)->hash() == world.hash());
    }
}

TEST_CASE("a row far bigger than a block loads", "[codec]") {
    std::vector<stele::Field> fields(2500, {"", Type::array(TypeKind::u8, 4096)});
    for (std::size_t i = 0; i < fields.size(); ++i) fields[i].name = std::to_string(i);
    stele::SnapshotBuilder builder(game_schema().component("Wide", Type::structure(fields)));
    REQUIRE(builder.spawn({1, 0}));
    REQUIRE(builder.add({1, 0}, "Wide"));
    const Snapshot world = *builder.build();
    CHECK(stele::from_bytes(*stele::to_bytes(world))->hash() == world.hash());
}

TEST_CASE("arrays that are left out are the same as arrays of zeros, and weigh the same",
          "[codec]") {
    const Type grid = Type::structure({{"cells", Type::array(TypeKind::entity, 2100)}});
    const Snapshot empty = world_of(Type::list(grid));
    const std::string left_out =
        R"({"format": "stele-world", "version": 1, "resources": {"R": {"value": [{}, {}, {}]}}, "schema": )" +
        to_json(describe(empty.schema())) + "}";
    const std::string written = stele::to_json(*stele::from_json(left_out));
    CHECK(stele::from_json(written)->hash() == stele::from_json(left_out)->hash());
    const auto weight = [](const std::string& text) {
        return every_limit[1].tightest(
            [&](const Limits& limits) { return bool(stele::from_json(text, limits)); });
    };
    CHECK(weight(left_out) == weight(written));
}

} // namespace test::codec_limits
