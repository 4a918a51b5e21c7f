#include "store/child.hpp"
#include "support/folder.hpp"
#include "support/saves.hpp"

#include <sys/resource.h>

#include <csignal>

namespace test::store {

namespace fs = std::filesystem;
using Names = std::vector<std::string>;

TEST_CASE("the name chooses the form of a save, and the content that of a load", "[store]") {
    const Folder folder;
    REQUIRE(stele::save(small_world(), folder / "a.JSON"));
    REQUIRE(stele::save(small_world(), folder / "b"));
    CHECK(*stele::identify_file(folder / "a.JSON") == stele::FileKind::json);
    CHECK(*stele::identify_file(folder / "b") == stele::FileKind::binary);
    fs::rename(folder / "a.JSON", folder / "a.stele");
    fs::rename(folder / "b", folder / "b.json");
    for (const std::string& name : folder.names()) {
        CHECK(stele::load(folder / name)->hash() == small_world().hash());
    }
}

/// While no file can have more than `room` bytes.
stele::Result<void> save_within(std::size_t room, const stele::World& world, const fs::path& path,
                                const stele::FileOptions& options = {}) {
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit tight{room, usual.rlim_max};
    const auto handler = std::signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &tight);
    stele::Result<void> saved = stele::save(world, path, {}, options);
    setrlimit(RLIMIT_FSIZE, &usual);
    std::signal(SIGXFSZ, handler);
    return saved;
}

TEST_CASE("a save that runs out of room leaves the old file, and nothing else", "[store]") {
    const Folder folder;
    REQUIRE(stele::save(small_world(), folder / "slot"));
    const std::string before = folder.read("slot");
    const auto check_refused = [&](const stele::Result<void>& saved) {
        CHECK_THAT(failure(saved), mentions("slot: cannot write: File too large"));
        CHECK((folder.read("slot") == before));
        CHECK(folder.names() == Names{"slot"});
    };
    check_refused(save_within(100, stele::World(game_schema()), folder / "slot"));

    // This one has several blocks, and fails in one of them while others are being made.
    stele::World world(game_schema());
    for (int i = 0; i < 20; ++i) world.spawn_many(10'000, Position{static_cast<float>(i), 2});
    const std::size_t size = stele::to_bytes(world)->size();
    for (const unsigned threads : {1U, 3U}) {
        for (const std::size_t room : {size * 3 / 4, size - 1}) {
            CAPTURE(threads, room);
            check_refused(save_within(room, world, folder / "slot", {.threads = threads}));
        }
    }
    REQUIRE(save_within(size, world, folder / "slot", {.threads = 3}));
    CHECK(stele::load(folder / "slot")->hash() == world.snapshot().hash());
}

TEST_CASE("a save follows a link and keeps the file's permissions", "[store]") {
    const Folder folder;
    folder.write("real", "old");
    const fs::perms permissions =
        fs::perms::owner_read | fs::perms::owner_write | fs::perms::group_read;
    fs::permissions(folder / "real", permissions);
    fs::create_symlink("real", folder / "link");
    REQUIRE(stele::save(small_world(), folder / "link"));
    CHECK(fs::is_symlink(folder / "link"));
    CHECK(fs::status(folder / "real").permissions() == permissions);
    CHECK(stele::load(folder / "real")->size() == 3);
}

TEST_CASE("a save replaces neither a journal nor a folder", "[store]") {
    const Folder folder;
    REQUIRE(stele::Journal::open(folder / "run")->record(small_world()));
    fs::create_directory(folder / "folder");
    CHECK_THAT(failure(stele::save(small_world(), folder / "run")),
               mentions("run: will not replace a journal"));
    CHECK_THAT(failure(stele::save(small_world(), folder / "folder")),
               mentions("not a regular file"));
    CHECK_THAT(failure(stele::save(small_world(), folder / "no/such")),
               mentions("no/such: cannot write: No such file"));
    CHECK(stele::Journal::open(folder / "run")->at(0)->size() == 3);
}

TEST_CASE("text replaces a world only if it is one", "[store]") {
    const Folder folder;
    REQUIRE(stele::save(at_turn(1), folder / "a.json"));
    CHECK(code_of(stele::save_text("<html>", folder / "a.json")) == stele::ErrorCode::foreign);
    CHECK(told(stele::load(folder / "a.json")) == "turn 1");
    REQUIRE(stele::save_text(to_json(at_turn(2)), folder / "a.json"));
    CHECK(told(stele::load(folder / "a.json")) == "turn 2");
    folder.write("b.stele", "a save that has lost its signature");
    CHECK(code_of(stele::save_text("<html>", folder / "b.stele")) == stele::ErrorCode::foreign);
}

TEST_CASE("a failed load has a code for its cause", "[store]") {
    using stele::ErrorCode;
    const Folder folder;
    folder.write("empty", "");
    folder.write("photo", "\x89PNG\r\n\x1A\n and so on");
    REQUIRE(stele::Journal::open(folder / "run"));
    CHECK(stele::load(folder / "missing").error().code() == ErrorCode::not_found);
    CHECK(stele::load(folder / ".").error().code() == ErrorCode::io);
    CHECK(stele::load(folder / "empty").error().code() == ErrorCode::damaged);
    CHECK(stele::load(folder / "photo").error().code() == ErrorCode::foreign);
    CHECK_THAT(failure(stele::load(folder / "run")),
               mentions("run: not a stele world: it is a journal"));
}

TEST_CASE("a save in memory has the bytes of the file", "[store]") {
    const Folder folder;
    stele::World world(game_schema());
    world.restore(small_world()).value();
    const stele::Metadata notes{{"place", "Caves"}};
    const std::vector<std::byte> bytes = *stele::to_bytes(world, notes);
    REQUIRE(stele::save(world, folder / "a", notes));
    const std::string file = folder.read("a");
    CHECK(std::ranges::equal(bytes, std::as_bytes(std::span(file))));
    CHECK(stele::from_bytes(bytes)->hash() == small_world().hash());
    CHECK(stele::from_bytes(bytes)->metadata() == notes);
}

TEST_CASE("a peek tells what a save of either form is", "[store]") {
    const Folder folder;
    const std::string name = GENERATE("a.stele", "a.json");
    CHECK(code_of(stele::peek(folder / name)) == stele::ErrorCode::not_found);
    const stele::Snapshot world = at_turn(1, clock_schema(3)).with_metadata({{"place", "Caves"}});
    REQUIRE(stele::save(world, folder / name));
    const stele::Summary summary = *stele::peek(folder / name);
    CHECK(summary.schema.version() == 3);
    CHECK(summary.metadata == world.metadata());
    CHECK(summary.hash == world.hash());
    CHECK(summary.entities == 1);
    folder.write(name, folder.read(name).substr(0, 40));
    CHECK_THAT(failure(stele::peek(folder / name)), mentions(name + ":"));
}

TEST_CASE("a save past a limit is refused, and touches nothing", "[store]") {
    const auto [name, limits] = GENERATE(table<std::string, stele::Limits>({
        {"max_file_bytes", {.max_file_bytes = 100}},
        {"max_bytes", {.max_bytes = 100}},
        {"max_entities", {.max_entities = 2}},
        {"max_index", {.max_index = 1}},
        {"max_depth", {.max_depth = 1}},
        {"max_types", {.max_types = 3}},
        {"max_schema_bytes", {.max_schema_bytes = 100}},
    }));
    const Folder folder;
    folder.write("a.stele", "old");
    folder.write("b.json", "old");
    stele::SaveSlots slots(folder / "", {.files = {.limits = limits}});
    for (const auto& saved : {stele::save(small_world(), folder / "a.stele", {.limits = limits}),
                              stele::save(small_world(), folder / "b.json", {.limits = limits}),
                              slots.save("a", small_world())}) {
        CHECK(code_of(saved) == stele::ErrorCode::limit);
        CHECK_THAT(failure(saved), mentions(name));
    }
    CHECK_THAT(failure(stele::to_bytes(small_world(), limits)), mentions(name));
    CHECK_THAT(failure(stele::from_bytes(*stele::to_bytes(small_world()), limits)), mentions(name));
    CHECK(folder.names() == Names{"a.stele", "b.json"});
    CHECK(folder.read("a.stele") + folder.read("b.json") == "oldold");
}

#ifdef __linux__
TEST_CASE("a save's threads serve the next, and a forked process starts its own", "[store]") {
    const Folder folder;
    stele::World world(game_schema());
    world.spawn_many(200'000, Position{});
    const auto threads_after_save = [&] {
        stele::save(world, folder / "a.stele", {}, {.threads = 2}).value();
        const std::filesystem::directory_iterator threads("/proc/self/task");
        return std::set<std::filesystem::path>(begin(threads), end(threads));
    };
    REQUIRE(threads_after_save().size() >= 2);
    Child child([&] {
        const auto first = threads_after_save();
        return first.size() == 2 && threads_after_save() == first;
    });
    CHECK(child.succeeds());
}
#endif

} // namespace test::store
