// The standard library's containers and tuples.
#include "types/container_checks.hpp"

#include <complex>
#include <forward_list>
#include <list>
#include <queue>
#include <stack>
#include <unordered_map>
#include <unordered_set>
#include <valarray>

namespace test::containers {

using stele::Value;

// clang-format off
struct Job { int priority = 0; std::string name; };  STELE_FIELDS(Job, priority, name);
struct ByPriority { bool operator()(const Job& a, const Job& b) const { return a.priority < b.priority; } };
using Jobs = std::priority_queue<Job, std::vector<Job>, ByPriority>;
using Stock = std::multimap<int, std::string>;

struct Colony {
    std::unordered_map<std::string, int> joints;
    std::unordered_set<int> seen;
    Stock stock;
    std::multiset<Job, ByPriority> agenda;
    std::unordered_multimap<int, std::string> owners;
    std::unordered_multiset<int> rolls;
    std::list<std::string> route;
    std::forward_list<int> trail;
    std::queue<int> orders;
    std::stack<bool, std::vector<bool>> undo;
    Jobs jobs;
    std::tuple<int, std::string, float> drop;
    std::tuple<> nothing;
    std::valarray<float> heat;
    std::complex<double> phase;
};
STELE_FIELDS(Colony, joints, seen, stock, agenda, owners, rolls, route, trail, orders, undo, jobs, drop, nothing, heat, phase);

struct Cached { int n = 0; int cache = 0; };  STELE_FIELDS(Cached, n, transient(cache));
struct Caches { std::list<Cached> list; std::multimap<int, Cached> by_key; };  STELE_FIELDS(Caches, list, by_key);

struct Old { int n = 0; };  STELE_FIELDS(Old, n);
struct New { int n = 0; int added = 7; };  STELE_FIELDS(New, n, added);
struct OldShapes {
    std::vector<Old> list, queue;
    std::map<int, Old> map;
    std::set<int> set;
    std::multimap<int, Old> multi;
    std::pair<int, Old> pair;
};
STELE_FIELDS(OldShapes, list, queue, map, set, multi, pair);
struct NewShapes {
    std::list<New> list;
    std::queue<New> queue;
    std::unordered_map<int, New> map;
    std::multiset<int> set;
    std::unordered_multimap<int, New> multi;
    std::tuple<int, New, New> pair;
    Stock stock{{1, "axe"}};
};
STELE_FIELDS(NewShapes, list, queue, map, set, multi, pair, stock);
// clang-format on

inline Colony colony() {
    Colony made;
    made.joints = {{"knee", 1}, {"hip", 0}};
    made.seen = {30, -1, 7};
    made.stock = {{2, "saw"}, {1, "rope"}, {2, "axe"}};
    made.agenda = {{1, "sow"}, {1, "dig"}};
    made.owners = {{5, "b"}, {4, "c"}, {5, "a"}};
    made.rolls = {6, 1, 6};
    made.route = {"mine", "camp"};
    made.trail = {3, 1, 2};
    for (const int order : {8, 9}) made.orders.push(order);
    for (const bool step : {true, false}) made.undo.push(step);
    made.jobs.push({1, "eat"});
    made.jobs.push({2, "run"});
    made.drop = {4, "gem", 0.5F};
    made.heat = {1.5F, 2};
    made.phase = {1, -2};
    return made;
}

inline std::string popped(Jobs jobs) {
    std::string names;
    for (; !jobs.empty(); jobs.pop()) names += jobs.top().name + " ";
    return names;
}

TEST_CASE("the standard containers are lists, maps, sets and structs in files", "[types]") {
    CHECK(shown(saved(colony())) ==
          R"({joints: [["hip", 0], ["knee", 1]], seen: [-1, 7, 30], )"
          R"(stock: [{key: 1, value: "rope"}, {key: 2, value: "saw"}, {key: 2, value: "axe"}], )"
          R"(agenda: [{priority: 1, name: "sow"}, {priority: 1, name: "dig"}], )"
          R"(owners: [{key: 4, value: "c"}, {key: 5, value: "a"}, {key: 5, value: "b"}], )"
          R"(rolls: [1, 6, 6], route: ["mine", "camp"], trail: [3, 1, 2], orders: [8, 9], )"
          R"(undo: [true, false], jobs: [{priority: 2, name: "run"}, {priority: 1, name: "eat"}], )"
          R"(drop: {first: 4, second: "gem", third: 0.5}, nothing: {}, heat: [1.5, 2], )"
          R"(phase: {real: 1, imag: -2}})");
    check_routes(schema_of<Colony>(), saved(Colony{}), saved(colony()));
    check_routes(schema_of<Colony>(), saved(colony()), saved(Colony{}));
}

TEST_CASE("hashed containers with equal contents have one hash", "[types]") {
    Colony up;
    Colony down;
    down.seen.reserve(1000);
    for (int i = 0; i < 60; ++i) {
        for (const auto& [to, n] : {std::pair(&up, i), std::pair(&down, 59 - i)}) {
            to->joints[std::to_string(n)] = n;
            to->seen.insert(n * 31);
            to->owners.emplace(n % 5, std::to_string(n));
            to->rolls.insert(n % 7);
        }
    }
    CHECK(saved(up).hash() == saved(down).hash());
    const auto back = loaded<Colony>(saved(up));
    CHECK((back.joints == up.joints && back.seen == up.seen && back.owners == up.owners &&
           back.rolls == up.rolls));
}

TEST_CASE("a multimap is saved by key whatever its comparison, and equal keys keep their order",
          "[types]") {
    using Reversed = std::multimap<int, std::string, std::greater<>>;
    Stock stock;
    Reversed reversed;
    for (int i = 50; i > 0; --i) {
        stock.emplace(i % 3, std::to_string(i));
        reversed.emplace(i % 3, std::to_string(i));
    }
    CHECK(saved(stock).hash() == saved(reversed).hash());
    CHECK(loaded<Stock>(saved(stock)) == stock);
    CHECK(loaded<Reversed>(saved(stock)) == reversed);
}

TEST_CASE("a priority queue pops its ties in the same order after a reload", "[types]") {
    Jobs jobs;
    for (int i = 0; i < 60; ++i) {
        jobs.push({i * 7 % 3, std::to_string(i)});
        if (i % 5 == 4) jobs.pop();
    }
    CHECK(popped(loaded<Jobs>(saved(jobs))) == popped(jobs));
}

TEST_CASE("a list that was edited out of order is put in order by a load", "[types]") {
    const auto job = [](int priority, const char* name) {
        return Value::object({{"priority", priority}, {"name", name}});
    };
    const stele::Snapshot jobs = with_items(saved(Jobs{}), {job(1, "c"), job(2, "b"), job(3, "a")});
    REQUIRE(shown(jobs).starts_with("{value: [{priority: 1"));
    CHECK(popped(loaded<Jobs>(jobs)) == "a b c ");

    const auto entry = [](int key, const char* value) {
        return Value::object({{"key", key}, {"value", value}});
    };
    const stele::Snapshot stock =
        with_items(saved(Stock{}), {entry(2, "z"), entry(1, "x"), entry(2, "y")});
    CHECK(loaded<Stock>(stock) == Stock{{1, "x"}, {2, "z"}, {2, "y"}});
    using Numbers = std::priority_queue<int>;
    CHECK(loaded<Numbers>(with_items(saved(Numbers{}), {1, 3, 2})).top() == 3);
    using Rolls = std::multiset<int>;
    CHECK(loaded<Rolls>(with_items(saved(Rolls{}), {3, 1, 3})) == Rolls{1, 3, 3});
}

TEST_CASE("two branches that add to the same containers merge", "[types]") {
    Colony ours = colony();
    Colony theirs = colony();
    ours.joints["toe"] = 2;
    theirs.joints["heel"] = 3;
    ours.stock.insert({{0, "nail"}, {9, "pick"}});
    theirs.stock.emplace(5, "lamp");
    ours.jobs.push({0, "nap"});
    theirs.jobs.push({-1, "idle"});
    std::get<0>(ours.drop) = 5;
    std::get<2>(theirs.drop) = 1;

    stele::MergeOptions options;
    const auto merge = [&] {
        return *stele::merge(saved(colony()), saved(ours), saved(theirs), options);
    };
    for (const stele::Conflict& conflict : merge().conflicts) {
        CHECK(conflict.kind == stele::Conflict::Kind::insert);
        options.decisions[conflict.id] = stele::Both{};
    }
    const auto both = loaded<Colony>(*merge().world);
    CHECK(both.joints.size() == 4);
    CHECK(both.stock ==
          Stock{{0, "nail"}, {1, "rope"}, {2, "saw"}, {2, "axe"}, {5, "lamp"}, {9, "pick"}});
    CHECK(popped(both.jobs) == "run eat nap idle ");
    CHECK(both.drop == std::tuple(5, std::string("gem"), 1.0F));
}

TEST_CASE("paths, conditions and SQL reach into the containers", "[types]") {
    stele::World world(schema_of<Colony>());
    world.spawn(colony());
    for (const char* path :
         {R"(joints["hip"])", "agenda[0].priority", "stock[0].key", "trail[2]", "orders[1]",
          "jobs[1].priority", "drop.third", "heat[1]", "phase.imag"}) {
        CHECK(world.set_field(owner, "It", path, 40));
    }
    CHECK(world.set_field(owner, "It", "owners[1].value", "z"));
    CHECK(world.get_field(owner, "It", "owners[2].value") == Value("z"));
    CHECK(world.get_field(owner, "It", "route[1]") == Value("camp"));
    CHECK_FALSE(world.get_field(owner, "It", "route[2]"));
    CHECK_FALSE(world.set_field(owner, "It", "stock[3].value", "z"));

    const Colony& now = *world.get<Colony>(owner);
    CHECK(now.joints.at("hip") == 40);
    CHECK(now.agenda.begin()->name == "dig");
    CHECK(now.agenda.rbegin()->name == "sow");
    CHECK(now.stock.rbegin()->second == "rope");
    CHECK(now.trail == std::forward_list{3, 1, 40});
    CHECK(now.orders.back() == 40);
    CHECK(popped(now.jobs) == "eat run ");
    CHECK((now.heat[1] == 40 && now.phase.imag() == 40));

    const stele::Snapshot snapshot = world.snapshot();
    CHECK(snapshot.hash() == world.full_snapshot().hash());
    CHECK(stele::Condition::parse("It.drop.first=4 It.drop.third>39")->find(snapshot)->holds);
#ifndef STELE_NO_SQLITE
    CHECK(routes::ask(world, R"(SELECT "drop.second" FROM It)") == Value("gem"));
#endif
}

TEST_CASE("a tuple's members after the tenth are numbered", "[types]") {
    using Long = std::tuple<int, int, int, int, int, int, int, int, int, int, int, bool>;
    CHECK(shown(saved(Long{})).ends_with("tenth: 0, item11: 0, item12: false}"));
    CHECK(saved(std::tuple(1, 2.5F)).hash() == saved(std::pair(1, 2.5F)).hash());
}

TEST_CASE("a tuple of nothing, or of tags, can be a component", "[types]") {
    using Tags = std::tuple<std::monostate>;
    CHECK(shown(reread(saved(loaded<Tags>(saved(Tags{}))))) == "{first: {}}");
    CHECK(shown(reread(saved(std::tuple<>{}))) == "{}");
}

TEST_CASE("a field moves to a related container, and its elements get their new fields",
          "[types]") {
    const stele::Snapshot old =
        saved(OldShapes{{{1}}, {{2}}, {{3, {4}}}, {5, 6}, {{7, {8}}}, {9, {10}}});
    CHECK(shown(saved(loaded<NewShapes>(old))) ==
          "{list: [{n: 1, added: 7}], queue: [{n: 2, added: 7}], map: [[3, {n: 4, added: 7}]], "
          "set: [5, 6], multi: [{key: 7, value: {n: 8, added: 7}}], "
          "pair: {first: 9, second: {n: 10, added: 7}, third: {n: 0, added: 7}}, "
          R"(stock: [{key: 1, value: "axe"}]})");
}

TEST_CASE("the transient fields of elements outlast a write by path, and in a list a rollback",
          "[types]") {
    stele::World world(schema_of<Caches>());
    world.spawn(Caches{{{1, 10}, {2, 20}}, {{1, {3, 30}}}});
    const stele::Snapshot before = world.snapshot();
    world.set_field(owner, "It", "list[1].n", 5);
    world.set_field(owner, "It", "by_key[0].value.n", 5);
    CHECK(world.get<Caches>(owner)->by_key.begin()->second.cache == 30);
    world.restore(before, {.keep_transient = true}).value();
    const Cached last = world.get<Caches>(owner)->list.back();
    CHECK((last.n == 2 && last.cache == 20));
}

TEST_CASE("a long linked list is saved as the vector would be", "[types]") {
    // Walking from the front for each element would take minutes.
    std::vector<stele::Entity> items(200'000);
    items.back() = owner;
    using Linked = std::forward_list<stele::Entity>;
    const Linked linked(items.begin(), items.end());
    const stele::Snapshot snapshot = saved(linked);
    CHECK(snapshot.hash() == saved(items).hash());
    CHECK((loaded<Linked>(snapshot) == linked));
}

TEST_CASE("a comparison, hash or equality with state is refused", "[types]") {
    using ByPointer = bool (*)(int, int);
    const auto refusal = []<class T>(std::type_identity<T>) {
        return misuse([] { schema_of<T>(); });
    };
    CHECK_THAT(refusal(std::type_identity<std::priority_queue<int, std::vector<int>, ByPointer>>()),
               mentions("the comparison of this priority_queue has state"));
    CHECK_THAT(refusal(std::type_identity<std::multiset<int, ByPointer>>()), mentions("has state"));
    CHECK_THAT(
        refusal(std::type_identity<std::unordered_set<int, std::function<std::size_t(int)>>>()),
        mentions("compare and hash with empty classes"));
    CHECK_THAT(refusal(std::type_identity<
                       std::unordered_set<int, std::hash<int>, std::function<bool(int, int)>>>()),
               mentions("has state"));
}

} // namespace test::containers
