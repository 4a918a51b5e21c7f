// What a bridge to a registry takes and refuses, and its old saves.
#include "entt/bridged.hpp"

namespace test::on_entt {

TEST_CASE_METHOD(Bridged, "a pool that the bridge does not know is an error once it has data",
                 "[entt]") {
    const entt::entity id = place(1);
    (void)registry.view<Speed>();
    registry.emplace<Glow>(id);
    const stele::Snapshot before = bridge.snapshot();
    registry.emplace<Pinned>(id);
    CHECK_THAT(misuse([&] { (void)bridge.snapshot(); }),
               mentions("Pinned that the bridge was not"));
    CHECK_THAT(failure(stele::to_bytes(bridge)), mentions("Pinned"));
    CHECK_THAT(failure(bridge.restore(before)), mentions("Pinned"));
    CHECK(registry.all_of<Pinned, Glow>(id));
    registry.erase<Pinned>(id);
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "a group that owns a saved pool has to be declared", "[entt]") {
    const entt::entity first = place(1);
    const entt::entity second = place(2);
    registry.emplace<Skin>(second);
    const stele::Snapshot ungrouped = bridge.snapshot();
    const auto group = registry.group<Place, Skin>();
    CHECK_THAT(failure(stele::to_bytes(bridge)), mentions("was not told about owns Place"));
    CHECK_THAT(failure(bridge.restore(ungrouped)), mentions("owns Place"));

    const stele::Snapshot grouped = bridge.group<Place, Skin>().snapshot();
    registry.emplace<Skin>(first);
    bridge.restore(ungrouped, {.keep_transient = GENERATE(false, true)}).value();
    CHECK(std::vector(group.begin(), group.end()) == std::vector{second});
    CHECK(bridge.snapshot().hash() == grouped.hash());
}

TEST_CASE_METHOD(Bridged, "a component of a destroyed entity is refused, and a restore mends it",
                 "[entt]") {
    const entt::entity id = place(1);
    const stele::Snapshot before = bridge.snapshot();
    registry.destroy(id);
    registry.storage<Place>().emplace(id);
    CHECK_THAT(failure(stele::to_bytes(bridge)), mentions("1v0, which is not alive"));
    bridge.restore(before, {.keep_transient = true}).value();
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "a snapshot of a registry shares the pages that are equal", "[entt]") {
    std::vector<entt::entity> ids(5000);
    for (entt::entity& id : ids) registry.emplace<Link<entt::entity>>(id = place(0), ids[0]);
    const stele::Snapshot before = bridge.snapshot();
    CHECK(bridge.snapshot().pages(before).pages == 0);
    registry.get<Link<entt::entity>>(ids[3000]).to = ids[1];
    CHECK(bridge.snapshot().pages(before).pages == 1);

    const stele::Snapshot loaded = *stele::from_bytes(*stele::to_bytes(before));
    bridge.restore(loaded).value();
    CHECK(bridge.snapshot().pages(loaded).pages == 0);
}

TEST_CASE_METHOD(Bridged, "the bridge goes on when its registry is assigned a new one", "[entt]") {
    registry.emplace<Skin>(place(1));
    const stele::Snapshot before = bridge.group<Place, Skin>().snapshot();
    registry = entt::registry();
    bridge.restore(before).value();
    CHECK(registry.group<Place, Skin>().size() == 1);
    CHECK(registry.storage().begin()->first == entt::type_hash<Place>::value());
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "a renamed pool keeps its order, its holes and its groups", "[entt]") {
    bridge.group(entt::get<Place, Body>);
    std::vector<entt::entity> ids(6);
    for (entt::entity& id : ids) id = place(0);
    for (const std::size_t i : {4U, 0U, 5U, 2U, 1U}) registry.emplace<Body>(ids[i], "body");
    registry.erase<Body>(ids[0]);
    registry.erase<Body>(ids[2]);

    entt::registry later;
    stele::EnttBridge renamed(later);
    renamed.component<Place>("Place").component<Bodies>("Bodies").was("Body");
    renamed.resource<Turn>("Round").was("Turn").group(entt::get<Place, Bodies>);
    stele::LoadReport report;
    renamed.restore(bridge.snapshot(), {.report = &report}).value();
    CHECK(report.has(stele::LoadReport::What::renamed, "Bodies"));
    CHECK_FALSE(report.has(stele::LoadReport::What::converted, "Bodies"));
    const auto order = [](const entt::sparse_set& set) {
        return std::vector(set.begin(), set.end());
    };
    CHECK(order(later.storage<Bodies>()) == order(registry.storage<Body>()));
    CHECK(order(later.group(entt::get<Place, Bodies>).handle()) ==
          order(registry.group(entt::get<Place, Body>).handle()));
    CHECK(renamed.snapshot().hash() == renamed.evolve(bridge.snapshot()).value().hash());
}

TEST_CASE_METHOD(Bridged, "a pool that is all holes has its pages after a load", "[entt]") {
    for (int i = 0; i < 1500; ++i) registry.emplace<Body>(place(i));
    for (const entt::entity id : registry.view<Place>()) registry.erase<Body>(id);
    Bridged loaded;
    loaded.bridge.restore(bridge.snapshot()).value();
    CHECK(loaded.registry.storage<Body>().size() == 1500);
    CHECK(loaded.registry.storage<Body>().capacity() >= 1500);
}

TEST_CASE_METHOD(Bridged, "a layout that fits nothing is only a guide", "[entt]") {
    registry.emplace<Body>(place(1));
    registry.emplace<Body>(place(2));
    stele::World editor(bridge.snapshot().schema());
    editor.restore(bridge.snapshot()).value();
    const auto numbers = stele::Value::list({0, 1, 1, 9, 9, 0xFFFFF, UINT32_MAX});
    editor.set_resource(
        stele::layout_resource,
        stele::Value::object(
            {{"free_list", numbers},
             {"next_index", GENERATE(0, 2'000'000)},
             {"holes", stele::Value::list({stele::Value::list({"Body", numbers})})}}));
    bridge.restore(editor.snapshot()).value();
    CHECK_THAT(to_text(diff(editor.snapshot(), bridge.snapshot(), {.ignore_layout = true})),
               Catch::Matchers::Equals(""));
    CHECK(registry.storage<Body>().size() == 4);
    CHECK(entt::to_integral(registry.create()) == 9);
    CHECK(entt::to_integral(registry.create()) < 4);
}

TEST_CASE_METHOD(Bridged, "ids keep their numbers in another entity type, if they fit", "[entt]") {
    entt::basic_registry<WideId> wide;
    stele::EnttBridge wide_bridge(wide);
    wide_bridge.component<Link<WideId>>("Link");
    const WideId id = wide.create(WideId{5});
    wide.emplace<Link<WideId>>(id, id);
    bridge.restore(wide_bridge.snapshot()).value();
    CHECK(registry.get<Link<entt::entity>>(entt::entity{5}).to == entt::entity{5});
    const std::uint64_t hash = bridge.snapshot().hash();

    wide.get<Link<WideId>>(id).to = WideId{std::uint64_t{5000} << 32};
    CHECK_THAT(failure(bridge.restore(wide_bridge.snapshot())),
               mentions("Link.to of 6v0: 1v5000 does not fit"));
    wide.clear();
    const std::uint64_t tombstone = std::uint64_t{0xFFF} << 32;
    (void)wide.create(WideId{tombstone});
    CHECK_THAT(failure(bridge.restore(wide_bridge.snapshot())), mentions("1v4095 does not fit"));
    CHECK(entt_id(wide_bridge.snapshot(), {1, 0xFFF}) == tombstone);
    CHECK(bridge.snapshot().hash() == hash);

    (void)wide.create(WideId{1U << 24});
    CHECK_THAT(failure(stele::to_bytes(wide_bridge)), mentions("max_index is 16777216"));
}

TEST_CASE_METHOD(Bridged, "labels have the id that EnTT has", "[entt]") {
    registry.destroy(place(0));
    const entt::entity id = place(1);
    const stele::Snapshot now = bridge.snapshot();
    const stele::Entity entity = stele::Adapter<entt::entity>::save(id);
    CHECK(label(now, entity) == "1v1 (EnTT " + std::to_string(entt::to_integral(id)) + ")");
    CHECK(from_entt_id(now, entt::to_integral(id)) == entity);
    CHECK_FALSE(from_entt_id(now, entt::to_integral(entt::entity(entt::null))));
    CHECK_FALSE(entt_id(now, {}));
    CHECK_FALSE(entt_id(stele::Snapshot(), entity));
}

TEST_CASE_METHOD(Bridged, "declaring a pool twice is a usage error", "[entt]") {
    CHECK_THAT(misuse([&] { bridge.component<Place>("Spot"); }), mentions("declared twice"));
    CHECK_THAT(misuse([&] { bridge.transient<Place>(); }), mentions("declared twice"));
    CHECK_THAT(misuse([&] { stele::EnttBridge(registry).was("Old"); }),
               mentions("has to follow a declaration"));
}

TEST_CASE_METHOD(Bridged, "only an optional variable may be missing from the context", "[entt]") {
    bridge.optional_resource<Skin>("Sky");
    const stele::Snapshot without = bridge.snapshot();
    Skin& sky = registry.ctx().emplace<Skin>(Texture{"blue"}, 7);
    const stele::Snapshot with = bridge.snapshot();
    sky.texture.file = "grey";
    const bool keeps = GENERATE(false, true);
    bridge.restore(with, {.keep_transient = keeps}).value();
    CHECK(sky.texture.file == "blue");
    CHECK(sky.handle == (keeps ? 7 : 0));

    registry.ctx().erase<Turn>();
    CHECK_THAT(failure(stele::to_bytes(bridge)), mentions("context has no Turn"));
    bridge.restore(without, {.keep_transient = keeps}).value();
    CHECK_FALSE(registry.ctx().contains<Skin>());
    CHECK(bridge.snapshot().hash() == without.hash());
}

TEST_CASE_METHOD(Bridged, "transient data may order only a group that owns nothing saved",
                 "[entt]") {
    const auto group = bridge.group(entt::get<Place, Glow>).state().group(entt::get<Place, Glow>);
    const std::array ids{place(0), place(1), place(2)};
    const stele::Snapshot before = bridge.snapshot();
    for (const std::size_t i : {1U, 2U, 0U}) registry.emplace<Glow>(ids[i]);
    CHECK(bridge.snapshot().hash() == before.hash());
    place(3);
    bridge.restore(before, {.keep_transient = true}).value();
    CHECK(std::vector(group.begin(), group.end()) == std::vector{ids[0], ids[2], ids[1]});

    bridge.group<Place>(entt::get<Glow>);
    CHECK_THAT(failure(stele::to_bytes(bridge)), mentions("a group orders Place by who has"));
}

} // namespace test::on_entt
