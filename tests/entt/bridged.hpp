// A small registry with its bridge.
#pragma once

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

struct Bridged {
    Bridged() {
        bridge.component<Place>("Place").component<Skin>("Skin").component<Body>("Body");
        bridge.component<Link<entt::entity>>("Link").transient<Glow>().resource<Turn>("Turn");
        registry.ctx().emplace<Turn>();
    }

    entt::entity place(int x) {
        const entt::entity id = registry.create();
        registry.emplace<Place>(id, x);
        return id;
    }

    entt::registry registry;
    stele::EnttBridge<> bridge{registry};
};

} // namespace test::on_entt
