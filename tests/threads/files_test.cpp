// Files of several blocks. The build for ThreadSanitizer has no vector code, so the hashes here
// also show that the portable code gives the same bytes.
#include "support/folder.hpp"
#include "support/saves.hpp"

#include <stele/merge.hpp>

#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <bit>
#include <random>
#include <thread>

namespace test::big_files {

stele::World three_blocks(stele::JobSystem* jobs = nullptr) {
    stele::World world(game_schema(), {.jobs = jobs});
    std::vector<stele::Entity> all(250'000);
    for (std::size_t i = 0; i < all.size(); ++i) {
        all[i] = world.spawn(Position{static_cast<float>(i % 1009), static_cast<float>(i) / 7});
    }
    for (std::size_t i = 1; i < all.size(); i += 9) {
        world.add(all[i], Name{"unit-" + std::to_string(i)});
        world.relation<Likes>().add(all[i], all[i * 7919 % all.size() / 9 * 9], {1});
    }
    return world;
}

/// What each zstd frame of a file holds. Unlike the frames, it is the same under every zstd.
std::vector<std::string> blocks_of(std::string_view file) {
    std::uint32_t header_size = 0;
    std::memcpy(&header_size, &file[20], sizeof header_size);
    std::vector<std::string> blocks;
    for (file.remove_prefix(24 + header_size); !file.empty();) {
        const std::size_t stored = ZSTD_findFrameCompressedSize(file.data(), file.size());
        std::string& raw = blocks.emplace_back(ZSTD_getFrameContentSize(file.data(), stored), '\0');
        REQUIRE(ZSTD_decompress(raw.data(), raw.size(), file.data(), stored) == raw.size());
        file.remove_prefix(stored);
    }
    return blocks;
}

TEST_CASE("a file has the same bytes on any number of threads, with or without vector code",
          "[threads]") {
    const Folder folder;
    stele::World world = three_blocks();
    const stele::Snapshot snapshot = world.full_snapshot();
    stele::save(snapshot, folder / "one.stele").value();
    const std::string file = folder.read("one.stele");
    const std::vector<std::byte> in_memory = *stele::to_bytes(snapshot);
    CHECK(std::ranges::equal(std::as_bytes(std::span(file)), in_memory));
    const std::vector<std::string> blocks = blocks_of(file);
    REQUIRE(blocks.size() >= 4);
    std::uint64_t content = 0;
    // The last has the origins.
    for (const std::string& raw : std::span(blocks).first(blocks.size() - 1)) {
        content = XXH3_64bits_withSeed(raw.data(), raw.size(), content);
    }
    CHECK(stele::to_hex(snapshot.hash()) == "d2d4a6fc6b34b0c6");
    CHECK(stele::to_hex(content) == "d7cfc04ae826dccb");

    for (const unsigned threads : {0U, 2U, 7U}) {
        CAPTURE(threads);
        stele::save(world, folder / "many.stele", {}, {.threads = threads}).value();
        CHECK((folder.read("many.stele") == file));
        CHECK(stele::load(folder / "one.stele", {.threads = threads})->hash() == snapshot.hash());
    }
}

TEST_CASE("damage in several blocks is reported alike on any number of threads", "[threads]") {
    const Folder folder;
    stele::save(three_blocks(), folder / "a.stele").value();
    std::string file = folder.read("a.stele");
    for (const std::size_t at : {file.size() / 2, file.size() - 9}) {
        file[at] = static_cast<char>(~file[at]);
    }
    folder.write("a.stele", file);
    const stele::Result<stele::Snapshot> alone = stele::load(folder / "a.stele");
    CHECK(code_of(alone) == stele::ErrorCode::damaged);
    CHECK(failure(stele::load(folder / "a.stele", {.threads = 4})) == failure(alone));
}

struct Aim {
    stele::Entity at;
};
STELE_FIELDS(Aim, at);

TEST_CASE("a save that is refused part of the way leaves only the old file", "[threads]") {
    const Folder folder;
    stele::save(at_turn(1), folder / "a.stele").value();
    stele::World world(stele::Schema().component<Position>("Position").component<Aim>("Aim"));
    world.spawn_many(200'000, Position{1, 2});
    const std::size_t size = stele::to_bytes(world)->size();
    const auto save = [&](const stele::FileOptions& options) {
        stele::Result<void> saved = stele::save(world, folder / "a.stele", {}, options);
        CHECK(folder.names() == Texts{"a.stele"});
        CHECK(told(stele::load(folder / "a.stele")) == "turn 1");
        return saved;
    };
    for (const unsigned threads : {1U, 3U}) {
        stele::FileOptions options{.threads = threads};
        options.limits.max_file_bytes = size - 1;
        CHECK_THAT(failure(save(options)), mentions("at least " + std::to_string(size) + " bytes"));
    }
    const std::array<std::uint32_t, 2> no_handle{0, 1};
    world.spawn(Aim{std::bit_cast<stele::Entity>(no_handle)});
    for (const unsigned threads : {1U, 3U}) {
        CHECK_THAT(failure(save({.threads = threads})), mentions("a null handle has a generation"));
    }
}

TEST_CASE("random floats that repeat from afar are stored about once", "[threads]") {
    constexpr std::size_t count = 60'000;
    constexpr std::size_t period = 5003;
    std::mt19937 random(1);
    std::vector<Position> places(count);
    for (Position& place : places) {
        place = {static_cast<float>(random()) / 4096, static_cast<float>(random()) / 4096};
    }
    const auto size_with = [&](std::size_t distinct) {
        stele::World world(game_schema());
        for (std::size_t i = 0; i < count; ++i) world.spawn(places[i % distinct]);
        const std::vector<std::byte> file = *stele::to_bytes(world);
        CHECK(stele::from_bytes(file)->hash() == world.snapshot().hash());
        return file.size();
    };
    CHECK(size_with(count) < count * 7);
    CHECK(size_with(period) < period * 8 * 2);
}

/// Runs the jobs last first, half of them on a second thread.
struct CountedJobs : stele::JobSystem {
    std::atomic<int> calls = 0;

    void run(std::size_t count, Task task) override {
        ++calls;
        std::thread second([&] {
            for (std::size_t job = count / 2; job-- > 0;) task(job);
        });
        for (std::size_t job = count; job-- > count / 2;) task(job);
        second.join();
    }
    bool was_used() { return calls.exchange(0) != 0; }
};

TEST_CASE("saves and loads run on the job system of their options, or else of their world",
          "[threads]") {
    const Folder folder;
    CountedJobs of_world;
    CountedJobs given;
    const stele::World world = three_blocks(&of_world);
    const stele::Snapshot snapshot = world.full_snapshot();
    const std::vector<std::byte> bytes = *stele::to_bytes(snapshot);
    CHECK(!of_world.was_used());
    CHECK((*stele::to_bytes(world) == bytes));
    CHECK(of_world.was_used());
    stele::save(world, folder / "a.stele").value();
    CHECK(of_world.was_used());
    stele::save(world, folder / "a.stele", {}, {.jobs = &given}).value();
    CHECK(given.was_used());
    CHECK(stele::load(folder / "a.stele", {.jobs = &given})->hash() == snapshot.hash());
    CHECK(given.was_used());
    CHECK(!of_world.was_used());
}

TEST_CASE("slots use a job system, but never in the background", "[threads]") {
    const Folder folder;
    CountedJobs jobs;
    stele::World world = three_blocks(&jobs);
    const std::uint64_t hash = world.snapshot().hash();
    stele::SaveSlots plain(folder / "plain");
    plain.save("a", world).value();
    CHECK(jobs.was_used());
    plain.load("a", world).value();
    CHECK(jobs.was_used());
    plain.load_file(plain.path("a"), world).value();
    CHECK(jobs.was_used());

    stele::SaveSlots given(folder / "given", {.files = {.threads = 2, .jobs = &jobs}});
    given.save_in_background("a", world).wait().value();
    CHECK(given.load_in_background("a").wait()->snapshot.hash() == hash);
    CHECK(!jobs.was_used());
    CHECK(given.load("a")->snapshot.hash() == hash);
    CHECK(jobs.was_used());
}

TEST_CASE("loads on several threads can overlap", "[threads]") {
    const Folder folder;
    const stele::Snapshot snapshot = three_blocks().snapshot();
    stele::save(snapshot, folder / "a.stele", {.threads = 3}).value();
    const auto load = [&] { return stele::load(folder / "a.stele", {.threads = 3})->hash(); };
    std::uint64_t other = 0;
    std::thread second([&] { other = load(); });
    const std::uint64_t own = load();
    second.join();
    CHECK(own == snapshot.hash());
    CHECK(other == snapshot.hash());
}

TEST_CASE("two threads that save one path leave the whole file of one of them", "[threads]") {
    const Folder folder;
    stele::World world(game_schema());
    world.spawn_many(200'000, Position{1, 2});
    const stele::Snapshot first = world.snapshot();
    world.spawn_many(50'000, Velocity{});
    const stele::Snapshot second = world.snapshot();
    const auto save = [&](const stele::Snapshot& snapshot) {
        return stele::save(snapshot, folder / "a.stele",
                           {.lock_wait = std::chrono::minutes(5), .threads = 2});
    };
    stele::Result<void> other;
    std::thread thread([&] { other = save(second); });
    const stele::Result<void> own = save(first);
    thread.join();
    CHECK(own);
    CHECK(other);
    const std::uint64_t hash = stele::load(folder / "a.stele")->hash();
    CHECK((hash == first.hash() || hash == second.hash()));
    CHECK(folder.names() == Texts{"a.stele"});
}

TEST_CASE("a merge gives the same world on any number of threads", "[threads]") {
    stele::World world(game_schema());
    const std::vector<stele::Entity> all = world.spawn_many(3000, Position{}, Name{"unit"});
    for (std::size_t i = 1; i < all.size(); ++i) {
        world.relation<Likes>().add(all[i], all[i / 2], {1});
    }
    const stele::Snapshot base = world.full_snapshot();
    const auto branch = [&](std::size_t first) {
        world.restore(base).value();
        for (std::size_t i = first; i < all.size(); i += 100) {
            world.edit<Position>(all[i])->x = 1;
            world.despawn(all[i + 1]);
        }
        return world.full_snapshot();
    };
    const stele::Snapshot ours = branch(10);
    const stele::Snapshot theirs = branch(60);
    const stele::Snapshot merged = *stele::merge(base, ours, theirs, {.threads = 2})->world;
    CHECK(merged.size() == all.size() - 60);
    CHECK(merged.hash() == stele::merge(base, ours, theirs)->world->hash());
}

} // namespace test::big_files
