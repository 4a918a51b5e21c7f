#include "support/catch.hpp"

#include <cstring>

// A library's type that the game cannot edit, with its fields in unions.
namespace vendor {
template <int N, class T> struct Vector {
    Vector() : x(), y() {}
    Vector(T first, T second) : x(first), y(second) {}
    union {
        T x, r;
    };
    union {
        T y, g;
    };
};
} // namespace vendor
STELE_FIELDS((vendor::Vector<2, float>), x, y);

namespace test::fields {

using stele::Entity;
using stele::Value;

// clang-format off
enum class Kind : std::uint8_t { sword, potion };       STELE_ENUM(Kind, sword, potion);
enum class Wide : std::int64_t { low = -5, high = std::int64_t{1} << 60 }; STELE_ENUM(Wide, low, high);
enum Plain { north, south };                            STELE_ENUM(Plain, north, south);
struct Circle { float r = 0; };                         STELE_FIELDS(Circle, r);
template <class T> struct Span { T low{}, high{}; };    template <class T> STELE_FIELDS(Span<T>, low, high);
struct Base { int id = 0; };
struct Derived : Base { char letter = 0; };             STELE_FIELDS(Derived, id, letter);
struct Padded { std::uint8_t small = 0; double big = 0; bool flag = false; };
STELE_FIELDS(Padded, small, big, flag);
struct Sprite { std::string file; int texture = -1; };  STELE_FIELDS(Sprite, file, transient(texture));
struct Cache { int hits = 0; };                         STELE_FIELDS(Cache, transient(hits));
struct alignas(64) Aligned { int n = 0; };              STELE_FIELDS(Aligned, n);
// clang-format on

class Wallet {
  public:
    void earn(int coins) { coins_ += coins; }

  private:
    int coins_ = 0;
    friend STELE_FIELDS(Wallet, coins_);
};

class Merchant : Wallet, public Sprite {
  public:
    Merchant() = default;
    explicit Merchant(int coins) : Sprite{"shop.png"}, stock_(2) { earn(coins); }

  private:
    int stock_ = 0;
    friend STELE_FIELDS(Merchant, base(Wallet), base(Sprite), stock_);
};

struct Purse : Wallet, Cache {
    int base = 0;
};
STELE_FIELDS(Purse, base(Wallet), base(Cache), base);

enum Layer { ground = 1, everything = 0xFFFF'FFFF };
STELE_ENUM(Layer, ground, everything);

using Choice = std::variant<int, std::string>;

struct Everything {
    bool flag = false;
    std::int8_t i8 = 0;
    std::uint16_t u16 = 0;
    std::int64_t i64 = 0;
    std::uint64_t u64 = 0;
    float f32 = 0;
    double f64 = 0;
    Kind kind{};
    Wide wide{};
    Plain plain{};
    Entity owner;
    Span<int> span;
    Derived derived;
    Wallet wallet;
    vendor::Vector<2, float> vector;
    int grid[2][2] = {};
    std::array<Padded, 2> padded{};
    std::string text;
    std::vector<std::string> words;
    std::vector<bool> flags;
    std::deque<int> queue;
    std::optional<Circle> maybe;
    std::optional<Entity> maybe_entity;
    std::unique_ptr<Span<std::string>> boxed;
    std::pair<int, std::string> both;
    std::variant<std::monostate, Circle, float> shape;
    Choice choice;
    std::map<std::string, std::vector<Entity>> groups;
    std::map<int, Kind, std::greater<>> descending;
    std::set<Kind> kinds;
    std::bitset<3> bits;
    stele::Paged<int> paged;
};
STELE_FIELDS(Everything, flag, i8, u16, i64, u64, f32, f64, kind, wide, plain, owner, span, derived,
             wallet, vector, grid, padded, text, words, flags, queue, maybe, maybe_entity, boxed,
             both, shape, choice, groups, descending, kinds, bits, paged);

} // namespace test::fields
STELE_VARIANT(test::fields::Choice, number, word);

namespace test::fields {
namespace {

Everything filled() {
    Everything all{true,
                   -8,
                   65535,
                   INT64_MIN,
                   UINT64_MAX,
                   0.1F,
                   -0.0,
                   Kind::potion,
                   Wide::high,
                   south,
                   Entity(7, 2),
                   {1, 2},
                   {{3}, 'a'},
                   {},
                   {4, 5},
                   {{1, 2}, {3, 4}},
                   {{{1, 2.5, true}, {}}},
                   "caf\xC3\xA9 \xFF",
                   {"a", ""},
                   {true, false},
                   {9, 8},
                   Circle{2},
                   Entity(),
                   nullptr,
                   {1, "one"},
                   Circle{3},
                   "word",
                   {{"b", {Entity(1, 0)}}, {"a", {}}},
                   {{1, Kind::sword}, {2, Kind(9)}},
                   {Kind::potion, Kind::sword},
                   0b101,
                   {6, 7}};
    all.wallet.earn(12);
    all.boxed = std::make_unique<Span<std::string>>(Span<std::string>{"lo", "hi"});
    return all;
}

template <class T> stele::World world_of() {
    return stele::World(stele::Schema().component<T>("It"));
}

/// The value as it comes back from both kinds of file, into another world.
template <class T> std::string reloaded(T value) {
    stele::World world = world_of<T>();
    const Entity entity = world.spawn(std::move(value));
    const stele::Snapshot saved = world.snapshot();
    const stele::Snapshot loaded =
        *stele::from_bytes(*stele::to_bytes(*stele::from_json(stele::to_json(saved))));
    stele::World other = world_of<T>();
    other.restore(loaded).value();
    REQUIRE(other.full_snapshot().hash() == saved.hash());
    return stele::to_json(stele::to_value(*other.template get<T>(entity)));
}

template <class T> std::string described() {
    return to_string(stele::Schema().component<T>("It").find(stele::Role::component, "It")->type);
}

} // namespace

TEST_CASE("every kind of field comes back from a file", "[types]") {
    CHECK(
        reloaded(filled()) ==
        R"({"flag": true, "i8": -8, "u16": 65535, "i64": "-9223372036854775808", "u64": "18446744073709551615", )"
        R"("f32": 0.1, "f64": -0.0, "kind": "potion", "wide": "high", "plain": "south", "owner": "7v2", )"
        R"("span": {"low": 1, "high": 2}, "derived": {"id": 3, "letter": 97}, "wallet": {"coins_": 12}, )"
        R"("vector": {"x": 4, "y": 5}, "grid": [[1, 2], [3, 4]], )"
        R"("padded": [{"small": 1, "big": 2.5, "flag": true}, {"small": 0, "big": 0, "flag": false}], )"
        R"("text": {"bytes": "636166c3a920ff"}, "words": ["a", ""], "flags": [true, false], "queue": [9, 8], )"
        R"("maybe": {"r": 2}, "maybe_entity": [null], "boxed": {"low": "lo", "high": "hi"}, )"
        R"("both": {"first": 1, "second": "one"}, "shape": {"Circle": {"r": 3}}, "choice": {"word": "word"}, )"
        R"("groups": [["a", []], ["b", ["1v0"]]], "descending": [[1, "sword"], [2, 9]], )"
        R"("kinds": ["sword", "potion"], "bits": [true, false, true], "paged": [6, 7]})");
}

TEST_CASE("a default object is the zero of its description", "[types]") {
    CHECK(reloaded(Everything{}) ==
          stele::to_json(stele::to_value(*stele::from_value<Everything>(Value()))));
}

TEST_CASE("a base with private fields is saved through its own description", "[types]") {
    CHECK(reloaded(Merchant(5)) == R"({"coins_": 5, "file": "shop.png", "stock_": 2})");
    Purse purse;
    purse.earn(3);
    purse.base = 4;
    CHECK(reloaded(purse) == R"({"coins_": 3, "base": 4})");
}

TEST_CASE("any field type can be a whole component", "[types]") {
    CHECK(reloaded(5) == R"({"value": 5})");
    CHECK(reloaded(Kind::potion) == R"({"value": "potion"})");
    CHECK(reloaded(std::string("text")) == R"({"value": "text"})");
    CHECK(reloaded(std::make_unique<int>(3)) == R"({"value": 3})");
    CHECK(reloaded(std::optional<std::optional<int>>(std::in_place)) == R"({"value": [null]})");
    CHECK(reloaded(std::set<float>{2, -1}) == R"({"value": [-1, 2]})");
}

TEST_CASE("values come back on both sides of the size at which they get pages of their own",
          "[types]") {
    const auto same = [](auto value) {
        const std::string before = stele::to_json(stele::to_value(value));
        return reloaded(std::move(value)) == before;
    };
    for (const std::size_t size : {1023U, 1024U, 1025U, 4096U, 4097U, 40000U}) {
        CAPTURE(size);
        CHECK(same(std::string(size, 'x')));
        CHECK(same(std::deque<int>(size, 3)));
        CHECK(same(std::vector<bool>(size, true)));
        CHECK(same(std::vector<std::string>(size / 100, std::string(96, 'y'))));
        CHECK(same(std::vector<std::vector<std::string>>(3, {std::string(size, 'z'), "short"})));
        std::map<std::string, Padded> map;
        for (std::size_t i = 0; i < size / 10; ++i) map[std::to_string(i)].big = 1;
        CHECK(same(map));
    }
    std::array<std::array<std::uint16_t, 3000>, 3> tiles{};
    tiles[2][2999] = 1;
    CHECK(same(tiles));
    CHECK(same(std::bitset<5000>().set(4999)));
}

TEST_CASE("descriptions do not depend on the compiler", "[types]") {
    CHECK(described<Plain>() == "{value: enum i32 {north, south}}");
    CHECK(described<Layer>() == "{value: enum i32 {ground = 1, everything = -1}}");
    CHECK(reloaded(everything) == R"({"value": "everything"})");
    CHECK(described<Derived>() == "{id: i32, letter: u8}");
    CHECK(described<std::variant<std::monostate, Span<int>, float, float>>() ==
          "{value: variant {none: {}, Span: {low: i32, high: i32}, f32: f32, f32_3: f32}}");
    CHECK(described<stele::Paged<int>>() == described<std::vector<int>>());
}

TEST_CASE("padding does not reach the hash", "[types]") {
    const auto hash_with = [](int junk) {
        stele::World world = world_of<Padded>();
        auto* padded = world.edit<Padded>(world.spawn(Padded{}));
        std::memset(static_cast<void*>(padded), junk, sizeof(Padded));
        padded->small = 1;
        padded->big = 2;
        padded->flag = true;
        return world.snapshot().hash();
    };
    CHECK(hash_with(0) == hash_with(0xAB));
}

TEST_CASE("a transient field is not saved, and a restore resets it in every row", "[types]") {
    stele::World world(stele::Schema().component<Sprite>("Sprite").component<Cache>("Cache"));
    const Entity entity = world.spawn(Sprite{"a.png", 4}, Cache{1});
    const stele::Snapshot before = world.snapshot();
    world.edit<Sprite>(entity)->texture = 5;
    world.edit<Cache>(entity)->hits = 2;
    CHECK(world.snapshot().hash() == before.hash());

    REQUIRE(world.restore(before));
    CHECK(world.get<Sprite>(entity)->file == "a.png");
    CHECK(world.get<Sprite>(entity)->texture == -1);
    CHECK(world.get<Cache>(entity)->hits == 0);
}

TEST_CASE("over-aligned components and payloads are aligned", "[types]") {
    stele::World world(stele::Schema().component<Aligned>("Aligned").relation<Aligned>("Aligned"));
    const Entities all = world.spawn_many(5, Aligned{});
    for (const Entity entity : all) world.relation<Aligned>().add(all[0], entity, {});
    CHECK(reinterpret_cast<std::uintptr_t>(world.get<Aligned>(all[3])) % 64 == 0);
    CHECK(reinterpret_cast<std::uintptr_t>(world.relation<Aligned>().get(all[0], all[3])) % 64 ==
          0);
}

TEST_CASE("a schema refuses what no file could describe", "[types]") {
    stele::Schema schema;
    schema.component<Circle>("Circle");
    CHECK_THAT(misuse([&] { schema.component<Padded>("Circle"); }),
               mentions("\"Circle\" is declared twice"));
    CHECK_THAT(misuse([&] { schema.component<Circle>("Disc"); }),
               mentions("already declared as \"Circle\""));
    CHECK_THAT(misuse([&] { schema.component<Padded>("a\nb"); }), mentions("not printable"));
    CHECK_THAT(
        misuse([&] { schema.component("Big", stele::Type::array(stele::TypeKind::u8, SIZE_MAX)); }),
        mentions("use a list"));
    CHECK(schema.declarations(stele::Role::component).size() == 1);
}

} // namespace test::fields
