// glm's types, and containers that are declared with STELE_LIST, STELE_MAP or STELE_SET.
#include "types/container_checks.hpp"

#include <stele/glm.hpp>

#include <glm/glm.hpp>
#include <glm/gtc/quaternion.hpp>

#include <algorithm>
#include <list>

namespace test::other_libraries {

using containers::loaded;
using containers::owner;
using containers::saved;
using containers::schema_of;
using containers::shown;

// clang-format off
/// It checks nothing, as many do not.
template <class T, std::size_t N> class FixedVector {
  public:
    using value_type = T;
    T* begin() { return items_.data(); }
    T* end() { return begin() + size_; }
    [[nodiscard]] std::size_t size() const { return size_; }
    static constexpr std::size_t capacity() { return N; }
    void resize(std::size_t size) { for (size_ = 0; size_ < size;) push_back({}); }
    void push_back(T item) { items_.at(size_++) = std::move(item); }
    void clear() { size_ = 0; }

  private:
    std::array<T, N> items_{};
    std::size_t size_ = 0;
};
template <class T, std::size_t N> STELE_LIST(FixedVector<T, N>);

/// No more than a list needs. It drops what comes after the third element, and does not say so.
template <class T> class Chain {
  public:
    using value_type = T;
    auto begin() { return items_.begin(); }
    auto end() { return items_.end(); }
    [[nodiscard]] std::size_t size() const { return items_.size(); }
    void push_back(T item) { if (size() < 3) items_.push_back(std::move(item)); }
    void clear() { items_.clear(); }

  private:
    std::list<T> items_;
};
template <class T> STELE_LIST(Chain<T>);

/// As in EASTL, `max_size` is what fits without the heap.
template <bool Tells> struct Spilling : std::vector<int> {
    using vector::vector;
    [[nodiscard]] static std::size_t max_size() { return 2; }
    [[nodiscard]] static bool can_overflow() { return Tells; }
};
template <bool Tells> STELE_LIST(Spilling<Tells>);

/// It has a pair of its own, and no order.
template <class K, class V> class FlatMap {
  public:
    using key_type = K;
    using mapped_type = V;
    struct Entry { K first; V second; };
    using value_type = Entry;
    auto begin() { return entries_.rbegin(); }
    auto end() { return entries_.rend(); }
    [[nodiscard]] std::size_t size() const { return entries_.size(); }
    [[nodiscard]] static std::size_t max_size() { return 2; }
    void clear() { entries_.clear(); }
    bool insert(value_type entry) {
        if (std::ranges::count(entries_, entry.first, &value_type::first) != 0) return false;
        entries_.push_back(std::move(entry));
        return true;
    }

  private:
    std::vector<value_type> entries_;
};
template <class... Ts> STELE_MAP(FlatMap<Ts...>);

struct Tags : std::set<int, std::greater<>> {};  STELE_SET(Tags);
struct Rolls : std::multiset<int> {};            STELE_SET(Rolls);

struct OldGem { int n = 0; };              STELE_FIELDS(OldGem, n);
struct Gem { int n = 0; int added = 7; };  STELE_FIELDS(Gem, n, added);

struct Theirs { FixedVector<int, 2> fixed; FixedVector<Gem, 2> gems; Chain<Gem> chain; FlatMap<int, Gem> map; Tags tags; Rolls rolls; };
STELE_FIELDS(Theirs, fixed, gems, chain, map, tags, rolls);
template <class G> struct Standard { std::vector<int> fixed; std::vector<G> gems, chain; std::map<int, G> map; std::set<int> tags; std::multiset<int> rolls; };
template <class G> STELE_FIELDS(Standard<G>, fixed, gems, chain, map, tags, rolls);

struct Pose {
    glm::vec3 position{};
    glm::quat rotation{1, 0, 0, 0};
    glm::mat2x3 basis{1};
    glm::bvec2 locked{};
    glm::vec<1, std::uint8_t, glm::lowp> layer{};
    std::variant<glm::dvec4, glm::ivec2, glm::u8vec3, glm::dquat, glm::mat4, glm::mat4x3> any;
};
STELE_FIELDS(Pose, position, rotation, basis, locked, layer, any);
struct Point { float x, y, z; };  STELE_FIELDS(Point, x, y, z);
// clang-format on

} // namespace test::other_libraries

STELE_FIELDS(glm::i16vec2, y, x);

namespace test::other_libraries {

template <class G> Standard<G> standard() {
    return {{1, 2}, {{3}}, {{4}, {5}}, {{6, {7}}, {8, {9}}}, {1, 2}, {3, 3}};
}

TEST_CASE("another library's container is saved as the standard one is", "[types]") {
    const stele::Snapshot expected = saved(standard<Gem>());
    CHECK(saved(loaded<Theirs>(expected)).hash() == expected.hash());
    CHECK(saved(loaded<Theirs>(saved(standard<OldGem>()))).hash() == expected.hash());
    containers::check_routes(schema_of<Theirs>(), saved(Theirs{}), expected);
    containers::check_routes(schema_of<Theirs>(), expected, saved(Theirs{}));

    stele::World world(schema_of<Theirs>());
    world.restore(expected).value();
    for (const char* path : {"fixed[1]", "chain[1].n", "map[8].n"}) {
        CHECK(world.set_field(owner, "It", path, 40));
        CHECK(world.get_field(owner, "It", path) == stele::Value(40));
    }
}

TEST_CASE("more elements than a container takes are an error", "[types]") {
    const stele::Snapshot good = saved(standard<Gem>());
    stele::World world(schema_of<Theirs>());
    world.restore(good).value();

    Standard<Gem> big = standard<Gem>();
    big.map[0] = {};
    CHECK_THAT(failure(world.restore(saved(big))),
               mentions("It.map of 1v0: it has 3 elements, but its container takes only 2"));
    big.chain.resize(4);
    CHECK_THAT(failure(world.restore(saved(big))),
               mentions("It.chain of 1v0: it has 4 elements, but its container took only 3"));
    big.fixed.resize(5000);
    CHECK_THAT(failure(world.restore(saved(big))),
               mentions("It.fixed of 1v0: it has 5000 elements, but its container takes only 2"));
    CHECK_THAT(misuse([&] {
                   world.set_field(owner, "It", "fixed", stele::Value::list({1, 2, 3}));
               }),
               mentions("takes only 2"));
    CHECK(world.full_snapshot().hash() == good.hash());
}

TEST_CASE("a container is saved beyond its max_size only if it can be loaded so", "[types]") {
    CHECK(loaded<Spilling<true>>(saved(Spilling<true>{1, 2, 3})).size() == 3);
    CHECK_THAT(misuse([] { saved(Spilling<false>{1, 2, 3}); }), mentions("could not be loaded"));
}

TEST_CASE("glm's vectors and quaternions are structs, and its matrices arrays of columns",
          "[types]") {
    const Pose pose{
        {1, 2, 3},       {4, 5, 6, 7}, {1, 2, 3, 4, 5, 6}, {true, false}, decltype(Pose::layer)(9),
        glm::ivec2(1, 2)};
    CHECK(shown(saved(pose)) ==
          "{position: {x: 1, y: 2, z: 3}, rotation: {x: 5, y: 6, z: 7, w: 4}, "
          "basis: [{x: 1, y: 2, z: 3}, {x: 4, y: 5, z: 6}], locked: {x: true, y: false}, "
          "layer: {x: 9}, any: {ivec2: {x: 1, y: 2}}}");
    CHECK(saved(glm::vec3(1, 2, 3)).hash() == saved(Point{1, 2, 3}).hash());
    containers::check_routes(schema_of<Pose>(), saved(Pose{}), saved(pose));

    const stele::Schema schema = schema_of<Pose>();
    std::string names;
    for (const stele::Field& one :
         schema.find(stele::Role::component, "It")->type.field("any")->type.fields()) {
        names += one.name + " ";
    }
    CHECK(names == "dvec4 ivec2 u8vec3 dquat mat4 mat4x3 ");

    stele::World world(schema);
    world.spawn(pose);
    world.set_field(owner, "It", "basis[1].z", 40);
    CHECK(world.get<Pose>(owner)->basis[1][2] == 40);
}

TEST_CASE("a glm type that grows keeps its values", "[types]") {
    CHECK(loaded<glm::dvec3>(saved(glm::vec2(1, 2))) == glm::dvec3(1, 2, 0));
}

TEST_CASE("a game's own description of a glm type wins", "[types]") {
    CHECK(shown(saved(glm::i16vec2(1, 2))) == "{y: 2, x: 1}");
}

} // namespace test::other_libraries
