// What a merge and a load make of built-in types whose saved parts do not stand alone.
#include "types/container_checks.hpp"

#include <chrono>
#include <complex>
#include <queue>
#include <random>
#include <unordered_map>

namespace test::merges {

using namespace std::chrono_literals;
using containers::loaded;
using containers::saved;
using routes::Holder;
using Point = std::pair<int, int>;
namespace chrono = std::chrono;

enum class Small : std::uint8_t { a = 1, b = 4 };
STELE_FLAGS(Small, a, b);

/// The worlds go through both kinds of file first.
template <class T>
stele::Merge merged(const T& base, const T& ours, const T& theirs,
                    std::optional<stele::Side> side = {}) {
    const auto file = [](const T& value) {
        return containers::reread(*stele::from_bytes(*stele::to_bytes(saved(Holder<T>{value}))));
    };
    const std::array worlds{file(base), file(ours), file(theirs)};
    stele::Merge open = stele::merge(worlds[0], worlds[1], worlds[2]).value();
    if (!side) return open;
    stele::MergeOptions options;
    for (const stele::Conflict& conflict : open.conflicts) options.decisions[conflict.id] = *side;
    return stele::merge(worlds[0], worlds[1], worlds[2], options).value();
}

template <class T> T held(const stele::Merge& merge) {
    return loaded<Holder<T>>(merge.world.value()).held;
}

template <class Stock> void check_multimap() {
    const Stock base{{"iron", 5}};
    const Stock more{{"iron", 7}};
    const Stock wood{{"wood", 5}};
    const stele::Merge open = merged(base, more, wood);
    REQUIRE(open.conflicts.size() == 1);
    CHECK_THAT(open.conflicts[0].problem,
               mentions(R"(theirs removed It.held[key="iron"], but ours changed it)"));
    CHECK((held<Stock>(merged(base, more, wood, stele::Side::ours)) ==
           Stock{{"iron", 7}, {"wood", 5}}));
    CHECK((held<Stock>(merged(base, more, wood, stele::Side::theirs)) == wood));

    const stele::Merge both =
        merged(base, Stock{{"iron", 5}, {"wood", 1}}, Stock{{"iron", 6}, {"tin", 2}});
    CHECK(both.world.value().hash() ==
          saved(Holder<Stock>{{{"iron", 6}, {"tin", 2}, {"wood", 1}}}).hash());
    CHECK(held<Stock>(merged(Stock{{"iron", 5}, {"iron", 6}}, base, Stock{{"iron", 6}})).empty());
}

TEST_CASE("a multimap merges by key", "[types]") {
    check_multimap<std::multimap<std::string, int>>();
    check_multimap<std::unordered_multimap<std::string, int>>();

    using Places = std::multimap<int, Point>;
    CHECK((held<Places>(merged(Places{{1, {0, 0}}}, Places{{1, {2, 0}}}, Places{{1, {0, 3}}})) ==
           Places{{1, {2, 3}}}));
}

TEST_CASE("a merge never makes up an element of a multiset or a heap", "[types]") {
    std::minstd_rand random(22);
    const auto draw = [&](std::size_t limit) { return static_cast<int>(random() % limit); };
    const auto changed = [&](std::vector<Point> points) {
        if (draw(4) != 0) points.erase(points.begin() + draw(points.size()));
        if (draw(4) != 0) points.emplace_back(draw(3), draw(3));
        return points;
    };
    for (int round = 0; round < 60; ++round) {
        std::vector<Point> base(static_cast<std::size_t>(1 + draw(3)));
        for (Point& point : base) point = {draw(3), draw(3)};
        const std::array sides{changed(base), changed(base)};
        const auto check = [&]<class C>(const C&) {
            const auto made = [](const std::vector<Point>& all) {
                return C(all.begin(), all.end());
            };
            const stele::Merge merge =
                merged(made(base), made(sides[0]), made(sides[1]),
                       round % 2 == 0 ? stele::Side::ours : stele::Side::theirs);
            for (const Point& point : held<std::vector<Point>>(merge)) {
                INFO("round " << round);
                CHECK(std::ranges::count(sides[0], point) + std::ranges::count(sides[1], point) >
                      0);
            }
        };
        check(std::multiset<Point>());
        check(std::priority_queue<Point>());
    }
}

TEST_CASE("a date or a system time is one value to a merge", "[types]") {
    const auto check = []<class T>(T base, T ours, T theirs) {
        CHECK(merged(base, ours, theirs).conflicts.size() == 1);
        CHECK((held<T>(merged(base, ours, theirs, stele::Side::ours)) == ours));
        CHECK((held<T>(merged(base, ours, theirs, stele::Side::theirs)) == theirs));
    };
    check(2030y / 1 / 15, 2030y / 1 / 31, 2030y / 2 / 15);
    const chrono::system_clock::time_point start(100s);
    check(start, start + 5ms, start + 2s);
}

template <class New, class Old> std::string load_error(Old old) {
    stele::World world(containers::schema_of<Holder<New>>());
    return failure(world.restore(saved(Holder<Old>{std::move(old)})));
}

TEST_CASE("a load asks for a migration where a type can have no macro", "[types]") {
    const std::string entry = load_error<std::multimap<int, int>>(std::vector<Point>{{1, 2}});
    CHECK_THAT(entry, mentions(R"(set("key", take("first")))"));
    for (const std::string& error :
         {entry, load_error<chrono::sys_seconds>(5s), load_error<chrono::year_month_day>(5s),
          load_error<chrono::seconds>(chrono::sys_seconds(5s)),
          load_error<chrono::steady_clock::time_point>(chrono::sys_seconds(5s)),
          load_error<std::complex<float>>(Point())}) {
        CHECK_THAT(error, mentions("add a migration"));
        CHECK_THAT(error, !mentions("STELE_FIELDS"));
    }
    CHECK_THAT(load_error<std::vector<Holder<int>>>(std::vector<Point>(1)),
               mentions("in STELE_FIELDS"));
}

TEST_CASE("a number that does not fit its flags is reported as it was saved", "[types]") {
    CHECK_THAT(load_error<Small>(261),
               mentions("It.held of 1v0 is 261, one of whose bits is 256, which does not fit"));
    CHECK_THAT(load_error<Small>(256), mentions("It.held of 1v0 is 256, which does not fit"));
}

} // namespace test::merges
