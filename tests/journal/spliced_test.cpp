// A cursor on a big world checks only what each step changed. These journals have sound checksums,
// but one tick's delta is from another run.
#include "journal/playback.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <random>

namespace test::playback::spliced {

using Edit = std::function<void(World&)>;
constexpr Tick last = 9;

Entity nth(std::uint32_t index) { return {index, 0}; }
Edit kill(std::uint32_t index) {
    return [=](World& world) { world.despawn(nth(index)); };
}
Edit glow(std::uint32_t index) {
    return [=](World& world) { world.add(nth(index), Glow{}); };
}
Edit like(std::uint32_t source, std::uint32_t target) {
    return [=](World& world) { world.relation<Likes>().add(nth(source), nth(target), {}); };
}

/// All runs have the same sections, and take small steps up to the last two.
void record_run(const std::filesystem::path& path, const Edit& second_last,
                const Edit& final_edit) {
    World world(game_schema());
    std::mt19937 random(1);
    world.spawn_many(9000, Position{});
    world.query<Position>().each([&](Position& at) { at.x = static_cast<float>(random()); });
    for (const Edit& edit : {like(10, 1), like(5000, 1), glow(2), kill(3)}) edit(world);
    Journal journal = *Journal::open(path, {.commit_every = 0});
    for (std::uint32_t tick = 0; tick <= last; ++tick) {
        (tick < last - 1 ? like(10, 100 + tick) : tick < last ? second_last : final_edit)(world);
        journal.record(world.snapshot()).value();
    }
    REQUIRE_FALSE(journal.info(last)->keyframe);
}

void set_last_hash(const std::filesystem::path& path, std::uint64_t hash) {
    const std::string where = " WHERE tick = " + std::to_string(last);
    const Texts row = sql(
        path, "SELECT keyframe, header, inputs, length(data), data_checksum FROM ticks" + where);
    const auto word = [&](std::size_t i) { return static_cast<std::uint64_t>(std::stoll(row[i])); };
    const auto text = [](std::uint64_t n) { return std::to_string(static_cast<std::int64_t>(n)); };
    const std::array<std::uint64_t, 7> words{
        last, word(0), word(1), hash, XXH3_64bits(row[2].data(), row[2].size()), word(3), word(4)};
    sql(path, "UPDATE ticks SET hash = " + text(hash) +
                  ", checksum = " + text(XXH3_64bits(words.data(), sizeof words)) + where);
}

/// What a cursor says on stepping from `ours` into `theirs`, which was recorded without it.
std::string splice(const Edit& ours, const Edit& theirs) {
    const Folder folder;
    const std::filesystem::path path = folder / "ours";
    const Edit idle = [](World&) {};
    record_run(path, ours, idle);
    record_run(folder / "theirs", idle, theirs);
    sql(path, "ATTACH '" + (folder / "theirs").string() + "' AS theirs; REPLACE INTO ticks " +
                  "SELECT * FROM theirs.ticks WHERE tick = " + std::to_string(last));
    const auto step_through = [&] {
        JournalCursor cursor = *Journal::open(path, {.read_only = true})->cursor();
        while (cursor.tick() != last - 1) REQUIRE(*cursor.next());
        const stele::Result<bool> moved = cursor.next();
        CHECK(cursor.tick() == (moved.has_value() ? last : last - 1));
        CHECK((moved.has_value() || code_of(moved) == ErrorCode::damaged));
        return failure(moved);
    };
    std::string said = step_through();
    // The hash is compared last, so then nothing else stands in the way.
    constexpr std::string_view lead = "the world's hash is ";
    if (const std::size_t at = said.find(lead); at != std::string::npos) {
        set_last_hash(path, std::stoull(said.substr(at + lead.size()), nullptr, 16));
        said = step_through();
    }
    CHECK(said == failure(Journal::open(path, {.read_only = true})->at(last)));
    return said;
}

TEST_CASE("a step into a world that cannot be is refused, just as a seek is", "[journal]") {
    CHECK(splice(kill(7000), like(10, 6000)) == "(it succeeded)");
    CHECK(splice(like(10, 6000), like(5000, 6001)) == "(it succeeded)");
    const auto refused = Catch::Matchers::Matches(".*: tick 9: .*7000.*");
    CHECK_THAT(splice(kill(7000), like(10, 7000)), refused);
    CHECK_THAT(splice(like(10, 7000), kill(7000)), refused);
    CHECK_THAT(splice(kill(7000), glow(7000)), refused);
    CHECK_THAT(splice(glow(7000), kill(7000)), refused);
    // Each takes itself for the first of the target's sources.
    CHECK_THAT(splice(like(10, 7000), like(5000, 7000)), mentions("tick 9: ") && mentions("Likes"));
}

} // namespace test::playback::spliced
