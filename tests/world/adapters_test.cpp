#include "world/fixture.hpp"

#include <unordered_map>

namespace test {

struct Texture {
    std::string name;
};
using Textures = std::map<std::string, Texture>;
using Tally = std::unordered_map<int, int>;

// clang-format off
struct Skin { std::vector<const Texture*> layers; Tally tally{}; };  STELE_FIELDS(Skin, layers, tally);
struct Wears { const Texture* texture = nullptr; };                 STELE_FIELDS(Wears, texture);
// clang-format on

} // namespace test

template <> struct stele::Adapter<const test::Texture*> {
    static std::string save(const test::Texture* texture, Context) { return texture->name; }
    static Result<const test::Texture*> load(const std::string& name, Context context) {
        const auto& textures = context.get<const test::Textures>();
        const auto found = textures.find(name);
        if (found == textures.end()) return Error(ErrorCode::not_found, "no texture " + name);
        return &found->second;
    }
};

template <> struct stele::Adapter<test::Tally> {
    static std::map<int, int> save(const test::Tally& tally, Context) {
        return {tally.begin(), tally.end()};
    }
    static test::Tally load(const std::map<int, int>& saved, Context) {
        return {saved.begin(), saved.end()};
    }
};

namespace test {

struct Dressed {
    Textures textures{{"fur", {"fur"}}, {"hat", {"hat"}}, {"scar", {"scar"}}};
    stele::Schema schema = game_schema().component<Skin>("Skin").relation<Wears>("Wears");
    World world{schema, {.context = &textures}};
    Entity bare = world.spawn(Skin{});
    Entity wolf = world.spawn(Skin{{&textures["fur"], &textures["scar"]}, {{2, 1}, {1, 5}}});
    Snapshot saved;

    Dressed() {
        world.relation<Wears>().add(bare, wolf, {&textures["hat"]});
        saved = *stele::from_json(stele::to_json(world.snapshot()));
    }
};

TEST_CASE_METHOD(Dressed,
                 "an adapter saves a pointer by name, and finds it again through the context",
                 "[world]") {
    CHECK(to_string(saved.get(wolf, "Skin").value_or(Value())) ==
          R"({layers: ["fur", "scar"], tally: [[1, 5], [2, 1]]})");
    Textures others = textures;
    World other(schema, {.context = &others});
    REQUIRE(other.restore(saved));
    CHECK(other.get<Skin>(wolf)->layers[1] == &others["scar"]);
    CHECK(other.get<Skin>(wolf)->tally.at(1) == 5);
    CHECK(other.relation<Wears>().get(bare, wolf)->texture == &others["hat"]);
}

TEST_CASE_METHOD(Dressed, "an adapter that fails names the place, and leaves the world untouched",
                 "[world]") {
    const auto without = [&](const std::string& missing) {
        Textures others = textures;
        others.erase(missing);
        World other(schema, {.context = &others});
        other.spawn(Skin{{&others["fur"]}}, Name{"kept"});
        const std::uint64_t before = other.snapshot().hash();
        std::string message = failure(other.restore(saved));
        CHECK(other.full_snapshot().hash() == before);
        CHECK(other.spawn() == Entity(2, 0));
        return message;
    };
    CHECK(without("scar") == "Skin.layers[1] of 2v0: no texture scar");
    CHECK(without("hat") == "Wears.texture of 1v0: no texture hat");
}

TEST_CASE_METHOD(Dressed, "what an adapter sees is compared at every capture", "[world]") {
    textures["hat"].name = "cap";
    CHECK(stele::diff(saved, world.snapshot()).changes().at(0).after == Value("cap"));
}

TEST_CASE_METHOD(Dressed, "an adapter that asks for a context the world lacks is misuse",
                 "[world]") {
    World other(schema);
    CHECK_THAT(misuse([&] { (void)other.restore(saved); }), mentions("is not the world's context"));
    CHECK(other.size() == 0);
}

} // namespace test
