// Elements that have an adapter and no default constructor.
#include "types/container_checks.hpp"

#include <forward_list>
#include <list>
#include <queue>
#include <unordered_map>

namespace test::no_default {

// clang-format off
struct Id {
    explicit Id(int given) : number(given) {}
    int number;
    friend auto operator<=>(const Id&, const Id&) = default;
};
struct HashId { std::size_t operator()(const Id& id) const { return static_cast<std::size_t>(id.number); } };
/// It cannot be assigned, and what its adapter saves has no default constructor either.
struct Fixed { explicit Fixed(Id given) : id(given) {} const Id id; };

struct OldSpec { int n = 0; };                 STELE_FIELDS(OldSpec, n);
struct Spec { int n = 0; int added = 7; };     STELE_FIELDS(Spec, n, added);
struct Tool { explicit Tool(Spec given) : spec(given) {} Spec spec; };
// clang-format on

} // namespace test::no_default

template <> struct stele::Adapter<test::no_default::Id> {
    using Id = test::no_default::Id;
    static int save(const Id& id, Context) { return id.number; }
    static Result<Id> load(int number, Context) {
        if (number < 0) return Error(ErrorCode::invalid, "an id cannot be negative");
        return Id(number);
    }
};

template <> struct stele::Adapter<test::no_default::Fixed> {
    using Fixed = test::no_default::Fixed;
    static test::no_default::Id save(const Fixed& fixed, Context) { return fixed.id; }
    static Result<Fixed> load(test::no_default::Id id, Context) { return Fixed(id); }
};

template <> struct stele::Adapter<test::no_default::Tool> {
    using Tool = test::no_default::Tool;
    static test::no_default::Spec save(const Tool& tool, Context) { return tool.spec; }
    static Result<Tool> load(test::no_default::Spec spec, Context) { return Tool(spec); }
};

namespace test::no_default {

using containers::owner;
using containers::saved;
using containers::schema_of;

// clang-format off
struct Bag {
    std::vector<Id> vector;
    stele::Paged<Id> paged;
    std::list<Fixed> list;
    std::forward_list<Id> forward;
    std::priority_queue<Id> heap;
    std::set<Id> set;
    std::unordered_map<Id, std::string, HashId> by_id;
    std::multimap<std::string, Id> ids;
    std::deque<std::tuple<std::string, Id, std::array<Id, 2>, std::variant<Id, std::string>>> nested;
    std::optional<Id> optional;
    std::unique_ptr<Id> pointer;
    std::variant<std::string, Id> variant;
    std::optional<Fixed> fixed;
};
STELE_FIELDS(Bag, vector, paged, list, forward, heap, set, by_id, ids, nested, optional, pointer, variant, fixed);

template <class T, class Tuple> struct Shed {
    std::vector<T> list;
    std::map<int, T> map;
    std::optional<T> optional;
    std::vector<std::array<T, 2>> arrays;
    std::vector<std::variant<T, int>> variants;
    std::vector<Tuple> tuples;
};
template <class T, class Tuple> STELE_FIELDS((Shed<T, Tuple>), list, map, optional, arrays, variants, tuples);
// clang-format on

} // namespace test::no_default

STELE_VARIANT((std::variant<test::no_default::OldSpec, int>), tool, number);
STELE_VARIANT((std::variant<test::no_default::Tool, int>), tool, number);

namespace test::no_default {

inline Bag bag(int n) {
    Bag made;
    made.vector = {Id(n), Id(2)};
    made.paged = {Id(n)};
    made.list.emplace_back(Id(n));
    made.forward = {Id(n), Id(2), Id(3)};
    made.heap.emplace(n);
    made.set.emplace(n);
    made.by_id.emplace(Id(n), "a");
    made.ids.emplace("b", Id(n));
    made.nested.emplace_back("c", Id(n), std::array{Id(2), Id(n)}, "d");
    made.nested.emplace_back("e", Id(2), std::array{Id(3), Id(4)}, Id(n));
    made.optional.emplace(n);
    made.pointer = std::make_unique<Id>(n);
    made.variant = Id(n);
    made.fixed.emplace(Id(n));
    return made;
}

TEST_CASE("an element with an adapter needs no default constructor", "[types]") {
    CHECK(containers::shown(saved(bag(1))) ==
          R"({vector: [1, 2], paged: [1], list: [1], forward: [1, 2, 3], heap: [1], set: [1], )"
          R"(by_id: [[1, "a"]], ids: [{key: "b", value: 1}], )"
          R"(nested: [{first: "c", second: 1, third: [2, 1], fourth: {string: "d"}}, )"
          R"({first: "e", second: 2, third: [3, 4], fourth: {i32: 1}}], )"
          R"(optional: 1, pointer: 1, variant: {i32: 1}, fixed: 1})");
    containers::check_routes(schema_of<Bag>(), saved(Bag{}), saved(bag(1)));
    containers::check_routes(schema_of<Bag>(), saved(bag(1)), saved(Bag{}));
    containers::check_routes(schema_of<Bag>(), saved(bag(1)), saved(bag(5)));
}

TEST_CASE("a list of them may be long enough for pages of its own", "[types]") {
    stele::Paged<Id> ids;
    for (int i = 0; i < 2500; ++i) ids.push_back(Id(i));
    CHECK((containers::loaded<stele::Paged<Id>>(saved(ids)) == ids));
}

TEST_CASE("an element that its adapter refuses is named, and the world stays as it was",
          "[types]") {
    const stele::Snapshot good = saved(bag(1));
    stele::World world(schema_of<Bag>());
    world.restore(good).value();
    const auto refusal = [&](const char* path) {
        stele::World untyped(containers::reread(good).schema());
        untyped.restore(good).value();
        untyped.set_field(owner, "It", path, -1);
        return failure(world.restore(untyped.snapshot()));
    };
    for (const char* path :
         {"vector[1]", "list[0]", "forward[2]", "ids[0].value", "nested[1].third[1]",
          "nested[1].fourth.i32", "optional", "pointer", "variant.i32"}) {
        CHECK_THAT(refusal(path),
                   mentions("It." + std::string(path) + " of 1v0: an id cannot be negative"));
        CHECK_THAT(misuse([&] { world.set_field(owner, "It", path, -1); }),
                   mentions("cannot be negative"));
    }
    CHECK_THAT(misuse([&] {
                   world.set_field(owner, "It", "forward", stele::Value::list({4, 5, -1}));
               }),
               mentions("forward[2]"));
    CHECK(world.full_snapshot().hash() == good.hash());
}

TEST_CASE("what such an element saves gets the defaults of its new fields", "[types]") {
    const Shed<OldSpec, std::tuple<OldSpec>> old{{{1}},          {{0, {2}}},   OldSpec{3},
                                                 {{{{4}, {5}}}}, {OldSpec{6}}, {{{8}}}};
    const auto now = containers::loaded<Shed<Tool, std::tuple<Tool, Spec, Id>>>(saved(old));
    CHECK(containers::shown(saved(now)) ==
          "{list: [{n: 1, added: 7}], map: [[0, {n: 2, added: 7}]], optional: {n: 3, added: 7}, "
          "arrays: [[{n: 4, added: 7}, {n: 5, added: 7}]], variants: [{tool: {n: 6, added: 7}}], "
          "tuples: [{first: {n: 8, added: 7}, second: {n: 0, added: 7}, third: 0}]}");
}

} // namespace test::no_default
