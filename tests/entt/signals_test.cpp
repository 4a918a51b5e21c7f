// What a restore of a registry tells listeners, and what it does about their changes.
#include "entt/bridged.hpp"

namespace test::on_entt {
namespace {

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

void add_body(entt::registry& in, entt::entity id) { (void)in.get_or_emplace<Body>(id); }

void sort_places(entt::registry& in, entt::entity id) {
    in.emplace<Glow>(id);
    in.sort<Place>([](const Place& a, const Place& b) { return a.x % 3 < b.x % 3; });
}

void add_child(entt::registry& in, entt::entity id) {
    if (in.get<Body>(id).text == "parent") in.emplace<Body>(in.create(), "child");
}

} // namespace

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
    const Turn& turn = registry.ctx().get<Turn>() = {1};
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
    registry.erase<Body>(ids[2]);
    registry.emplace<Body>(ids[3]);
    registry.emplace<Body>(ids[2]);

    bridge.restore(before, {.keep_transient = GENERATE(false, true)}).value();
    for (auto [id, body] : registry.view<Body>().each()) CHECK(addresses.of.at(id) == &body);
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "a component that a listener adds is added again as it was saved",
                 "[entt]") {
    struct Seen {
        void note(entt::registry& in, entt::entity id) {
            of[id] = {&in.get<Body>(id), in.get<Body>(id).text};
        }
        std::map<entt::entity, std::pair<const Body*, std::string>> of;
    } seen;
    const std::array ids{place(0), place(1), place(2)};
    for (const std::size_t i : {2U, 0U, 1U}) registry.emplace<Body>(ids[i], std::to_string(i));
    const stele::Snapshot before = bridge.snapshot();
    registry.on_construct<Place>().connect<&add_body>();
    registry.on_construct<Body>().connect<&Seen::note>(seen);
    registry.clear();

    bridge.restore(before, {.keep_transient = GENERATE(false, true)}).value();
    for (auto [id, body] : registry.view<const Body>().each()) {
        CHECK(seen.of.at(id) == std::pair(&body, body.text));
    }
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "listeners find what they find when the game creates and destroys",
                 "[entt]") {
    struct Needs {
        void place(entt::registry& in, entt::entity id) { met.push_back(in.all_of<Place>(id)); }
        void turn(entt::registry& in, entt::entity) { met.push_back(in.ctx().contains<Turn>()); }
        std::vector<bool> met;
    } needs;
    place(0);
    place(1);
    const stele::Snapshot before = bridge.snapshot();
    registry.clear();
    registry.emplace<Glow>(place(2));
    registry.ctx().erase<Turn>();
    registry.on_destroy<Glow>().connect<&Needs::place>(needs);
    registry.on_construct<entt::entity>().connect<&Needs::turn>(needs);

    bridge.restore(before, {.keep_transient = GENERATE(false, true)}).value();
    CHECK(needs.met == std::vector<bool>(3, true));
}

TEST_CASE_METHOD(Bridged,
                 "a restore goes through when a listener fills a pool that is not declared",
                 "[entt]") {
    place(1);
    const stele::Snapshot before = bridge.snapshot();
    registry.storage<entt::reactive>().on_construct<Place>();
    bridge.restore(before).value();
    CHECK_THAT(failure(stele::to_bytes(bridge)), mentions("reactive"));
    registry.storage<entt::reactive>().clear();
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "a restore undoes what a component's destructor does", "[entt]") {
    const entt::entity owned = place(1);
    const stele::Snapshot before = bridge.transient<std::shared_ptr<void>>().snapshot();
    const auto destroy = [&](void*) { registry.destroy(owned); };
    registry.emplace<std::shared_ptr<void>>(place(2), nullptr, destroy);
    bridge.restore(before, {.keep_transient = true}).value();
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "a listener that reorders its pool hears of each component once",
                 "[entt]") {
    for (int x = 0; x < 6; ++x) place(x);
    const stele::Snapshot before = bridge.snapshot();
    registry.on_construct<Place>().connect<&sort_places>();
    bridge.restore(before).value();
    CHECK(registry.storage<Glow>().size() == 6);
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "a listener may add to its own pointer-stable pool", "[entt]") {
    registry.on_construct<Body>().connect<&add_child>();
    for (int i = 0; i < 40; ++i) registry.emplace<Body>(registry.create(), "parent");
    registry.erase<Body>(entt::entity{1});
    const stele::Snapshot before = bridge.snapshot();
    bridge.restore(before).value();
    CHECK(bridge.snapshot().hash() == before.hash());
}

TEST_CASE_METHOD(Bridged, "an entity comes back to an index that a reactive storage still has",
                 "[entt]") {
    auto& touched = bridge.transient<entt::reactive>().state().storage<entt::reactive>();
    touched.on_construct<Place>().on_destroy<Place>();
    const entt::entity first = place(1);
    const stele::Snapshot before = bridge.snapshot();
    registry.destroy(first);
    touched.clear();
    place(2);
    bridge.restore(before, {.keep_transient = true}).value();
    CHECK(std::vector(touched.begin(), touched.end()) == std::vector{first});
}

} // namespace test::on_entt
