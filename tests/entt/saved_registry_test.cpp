// The registry of tests/formats/v2/entt. It must go on being built as it is.
#include "entt/registry_game.hpp"
#include "formats/hash_list.hpp"
#include "formats/saved_files.hpp"

#include <cstdlib>

namespace test::on_entt {
namespace {

using FrozenGame = RegistryGame<entt::entity>;

/// It has a free list, a slot that was used again, holes, and groups in an order of their own.
void build_frozen_registry(entt::registry& registry) {
    std::vector<entt::entity> ids(12);
    registry.create(ids.begin(), ids.end());
    for (const std::size_t i : {7U, 2U, 9U, 0U, 5U, 11U, 3U, 8U, 6U}) {
        const int number = static_cast<int>(i);
        registry.emplace<Place>(ids[i], number, true);
        registry.emplace<Body>(ids[i], "body " + std::to_string(i));
        registry.emplace<Label>(ids[11 - i], "label " + std::to_string(11 - i));
        if (i % 2 == 1) registry.emplace<Speed>(ids[i], -number);
    }
    registry.emplace<Asleep>(ids[7]);
    registry.emplace<Pinned>(ids[6]);
    registry.emplace<Link<entt::entity>>(ids[0], ids[9]);
    for (const std::size_t i : {9U, 1U, 8U, 4U}) registry.destroy(ids[i]);
    registry.emplace<Crew<entt::entity>>(registry.create(), std::vector{ids[3], ids[8]});
    registry.storage<entt::entity>().start_from(entt::entity{20});
    registry.ctx().get<Turn>().count = 3;
}

/// It uses the free list up, and fills the holes.
void play_frozen_registry(entt::registry& registry) {
    for (int i = 0; i < 4; ++i) {
        const entt::entity id = registry.create();
        registry.emplace<Body>(id, "late " + std::to_string(i));
        registry.emplace<Label>(id, "late");
    }
}

void write_frozen_registry(const std::filesystem::path& folder) {
    FrozenGame game(false);
    auto bridge = game.make_bridge();
    formats::HashList files(folder);
    build_frozen_registry(game.registry);
    const stele::Snapshot first = files.keep("registry.stele", bridge.full_snapshot());
    files.keep("registry.json", first);
    play_frozen_registry(game.registry);
    const stele::Snapshot later = files.keep("later.stele", bridge.full_snapshot());
    stele::save_text(to_json(diff(first, later)), files.path("diff.json")).value();
    files.write();
}

} // namespace

TEST_CASE("write the registry of tests/formats to STELE_FILES", "[.write]") {
    const char* folder = std::getenv("STELE_FILES");
    REQUIRE(folder != nullptr);
    REQUIRE_FALSE(std::filesystem::exists(std::filesystem::path(folder) / "entt"));
    write_frozen_registry(std::filesystem::path(folder) / "entt");
}

TEST_CASE("a registry that a release saved has the same ids and orders", "[entt]") {
    const formats::SavedFiles files(formats::released_folder(2) / "entt");
    FrozenGame never_saved(false);
    build_frozen_registry(never_saved.registry);
    FrozenGame game(false);
    auto bridge = game.make_bridge();
    const stele::Snapshot saved = files.load(GENERATE("registry.stele", "registry.json"));
    REQUIRE(failure(bridge.restore(saved)) == failure(stele::Result<void>()));
    CHECK(game.describe() == never_saved.describe());
    CHECK(game.groups_are_right());
    CHECK(bridge.snapshot().hash() == saved.hash());

    play_frozen_registry(never_saved.registry);
    play_frozen_registry(game.registry);
    CHECK(game.describe() == never_saved.describe());
    CHECK(bridge.snapshot().hash() == files.load("later.stele").hash());
}

TEST_CASE("the same registry still comes to the saved hashes", "[entt]") {
    const Folder today;
    write_frozen_registry(today / "new");
    const formats::SavedFiles files(formats::released_folder(2) / "entt");
    CHECK(today.read("new/hashes.txt") == files.folder.read("hashes.txt"));
}

} // namespace test::on_entt
