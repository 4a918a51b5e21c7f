// What a bridge to a registry refuses, what its restores tell listeners, and its old saves.
#include "entt/registry_game.hpp"

namespace test::on_entt {

enum class WideId : std::uint64_t {};

struct Texture {
    std::string file;
};
struct Skin {
    Texture texture;
    int handle = 0;
};
STELE_FIELDS(Skin, texture, transient(handle));

struct Bodies {
    static constexpr bool in_place_delete = true;
    std::string words;
};
STELE_FIELDS(Bodies, was(words, "text"));

} // namespace test::on_entt

template <>
struct stele::Adapter<test::on_entt::WideId> : stele::EnttAdapter<test::on_entt::WideId> {};

template <> struct stele::Adapter<test::on_entt::Texture> {
    static std::string save(const test::on_entt::Texture& texture, Context) { return texture.file; }
    static Result<test::on_entt::Texture> load(const std::string& file, Context) {
        if (file == "gone") return Error(ErrorCode::not_found, "there is no such texture");
        return test::on_entt::Texture{file};
    }
};

namespace test::on_entt {
namespace {

struct Bridged {
    Bridged() {
        bridge.component<Place>("Place").component<Skin>("Skin").component<Body>("Body");
        bridge.component<Link<entt::entity>>("Link").transient<Glow>().resource<Turn>("Turn");
    }

    entt::entity place(int x) {
        const entt::entity id = registry.create();
        registry.emplace<Place>(id, x);
        return id;
    }

    entt::registry registry;
    stele::EnttBridge<> bridge{registry};
};

struct Heard {
    void added(entt::registry& in, entt::entity id) { note('+', in, id); }
    void removed(entt::registry& in, entt::entity id) { note('-', in, id); }
    void updated(entt::registry& in, entt::entity id) { note('~', in, id); }
    void note(char sign, entt::registry& in, entt::entity id) {
        text += sign + std::to_string(in.get<Place>(id).x) + (bridge->restoring() ? " " : "! ");
    }

    const stele::Bridge* bridge;
    std::string text{};
};

} // namespace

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

TEST_CASE_METHOD(Bridged, "a restore that fails changes nothing in the registry", "[entt]") {
    const entt::entity id = place(1);
    registry.emplace<Skin>(id, Texture{"gone"});
    const stele::Snapshot bad = bridge.snapshot();
    registry.get<Skin>(id).texture.file = "grass";
    registry.emplace<Glow>(place(2));
    const stele::Snapshot good = bridge.snapshot();
    Heard heard{&bridge};
    registry.on_destroy<Place>().connect<&Heard::removed>(heard);
    bool hooked = false;
    bridge.on_restore([&] { hooked = true; });

    CHECK(failure(bridge.restore(bad, {.keep_transient = GENERATE(false, true)})) ==
          "Skin.texture of 1v0: there is no such texture");
    CHECK(bridge.snapshot().hash() == good.hash());
    CHECK(registry.storage<Glow>().size() == 1);
    CHECK(heard.text.empty());
    CHECK_FALSE(hooked);
}

TEST_CASE_METHOD(Bridged, "a load signals every component, and a rollback those that come or go",
                 "[entt]") {
    const entt::entity stays = place(1);
    const entt::entity goes = place(2);
    registry.emplace<Glow>(stays);
    registry.emplace<Skin>(stays, Texture{"grass"}, 7);
    const Turn& turn = registry.ctx().emplace<Turn>(1);
    const stele::Snapshot before = bridge.snapshot();
    registry.destroy(goes);
    registry.emplace<Glow>(place(3));
    registry.get<Place>(stays).x = 4;
    registry.get<Skin>(stays).texture.file = "sand";
    registry.ctx().get<Turn>().count = 2;
    Heard heard{&bridge};
    registry.on_construct<Place>().connect<&Heard::added>(heard);
    registry.on_destroy<Place>().connect<&Heard::removed>(heard);
    registry.on_update<Place>().connect<&Heard::updated>(heard);
    bridge.on_restore([&] { heard.text += bridge.restoring() ? "early" : "done"; });

    const bool keeps = GENERATE(false, true);
    bridge.restore(before, {.keep_transient = keeps}).value();
    CHECK(heard.text == (keeps ? "-3 +2 done" : "-3 -4 +1 +2 done"));
    CHECK(registry.storage<Glow>().size() == (keeps ? 1 : 0));
    CHECK(registry.get<Skin>(stays).handle == (keeps ? 7 : 0));
    CHECK(turn.count == 1);
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "listeners that never let a restore stand are a usage error", "[entt]") {
    place(1);
    const stele::Snapshot before = bridge.snapshot();
    registry.on_construct<Place>().connect<&entt::registry::emplace<Skin>>();
    registry.on_destroy<Skin>().connect<&entt::registry::remove<Place>>();
    CHECK_THAT(misuse([&] { (void)bridge.restore(before); }), mentions("keep undoing a restore"));
}

TEST_CASE_METHOD(Bridged, "a pointer-stable component is made where it stays", "[entt]") {
    std::vector<entt::entity> ids(6);
    registry.create(ids.begin(), ids.end());
    for (const entt::entity id : ids) registry.emplace<Body>(id);
    registry.erase<Body>(ids[3]);
    registry.erase<Body>(ids[1]);
    const stele::Snapshot before = bridge.snapshot();
    struct Addresses {
        void note(entt::registry& in, entt::entity id) { of[id] = &in.get<Body>(id); }
        std::map<entt::entity, const Body*> of;
    } addresses;
    registry.on_construct<Body>().connect<&Addresses::note>(addresses);
    for (const entt::entity id : registry.view<Body>()) addresses.note(registry, id);
    registry.erase<Body>(ids[0]);
    registry.erase<Body>(ids[4]);
    registry.emplace<Body>(ids[1]);

    bridge.restore(before, {.keep_transient = GENERATE(false, true)}).value();
    for (auto [id, body] : registry.view<Body>().each()) CHECK(addresses.of.at(id) == &body);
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
    CHECK(bridge.snapshot().size() == 0);
    bridge.restore(before).value();
    CHECK(registry.group<Place, Skin>().size() == 1);
}

TEST_CASE_METHOD(Bridged, "renamed pools and variables keep their order, holes and absence",
                 "[entt]") {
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
    renamed.set_version(1).migration(
        1, [](stele::Migration& save) { save.resource("Round")["count"] = 1; });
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
    CHECK_FALSE(later.ctx().contains<Turn>());
}

TEST_CASE_METHOD(Bridged, "a variable that one side of a merge erased keeps the other's value",
                 "[entt]") {
    Turn& turn = registry.ctx().emplace<Turn>();
    const stele::Snapshot base = bridge.snapshot();
    turn.count = 5;
    const stele::Snapshot edited = bridge.snapshot();
    registry.ctx().erase<Turn>();
    bridge.restore(*merge(base, bridge.snapshot(), edited).value().world).value();
    CHECK(registry.ctx().get<Turn>().count == 5);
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
             {"next_index", 0},
             {"holes", stele::Value::list({stele::Value::list({"Body", numbers})})}}));
    bridge.restore(editor.snapshot()).value();
    CHECK_THAT(to_text(diff(editor.snapshot(), bridge.snapshot(), {.ignore_layout = true})),
               Catch::Matchers::Equals(""));
    CHECK(registry.storage<Body>().size() == 4);
    CHECK(entt::to_integral(registry.create()) == 9);
    CHECK(entt::to_integral(registry.create()) == 2);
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
               mentions("before any type"));
}

} // namespace test::on_entt
