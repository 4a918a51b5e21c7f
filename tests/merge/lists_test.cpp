// Inserts at one place of a list, lists of lists, and the words for long values.
#include "merge/case.hpp"

#include <random>

namespace test::merging {
namespace {

using stele::Both;

const std::string list_is = "1v0 Map list=";

/// The texts are JSON with no spaces.
Case values_of(const Type& type, const std::string& base, const std::string& ours,
               const std::string& theirs) {
    const stele::Schema schema = sketch_schema().component("list", type);
    return {sketch(list_is + base, schema), sketch(list_is + ours, schema),
            sketch(list_is + theirs, schema)};
}

Case numbers(const std::string& base, const std::string& ours, const std::string& theirs) {
    return values_of(Type::list(TypeKind::u8), base, ours, theirs);
}

/// `00/01` is two storeys of two cells.
std::string storeys_json(const std::string& text) {
    std::string json = "[[";
    for (const char digit : text) json += digit == '/' ? "],[" : std::string{digit, ','};
    return json + "]]";
}

Case storeys(const std::string& base, const std::string& ours, const std::string& theirs) {
    return values_of(Type::list(Type::list(TypeKind::u8)), storeys_json(base), storeys_json(ours),
                     storeys_json(theirs));
}

std::string level(const std::string& text) { return list_is + storeys_json(text); }

/// Zeros, but for the cells that are given.
std::string long_list(std::size_t size, const std::map<std::size_t, int>& cells) {
    std::string json = "[";
    for (std::size_t i = 0; i < size; ++i) {
        json += std::to_string(cells.contains(i) ? cells.at(i) : 0) + ",";
    }
    return json + "]";
}

} // namespace

TEST_CASE("different inserts at one place of a list are a conflict, and both is a choice",
          "[merge]") {
    Case palette = values_of(Type::list(TypeKind::string), R"(["floor"])", R"(["floor","wall"])",
                             R"(["floor","water"])");
    CHECK(palette.conflicts(Kind::insert, list_is + R"(["floor","wall"])",
                            list_is + R"(["floor","water"])") ==
          R"(conflict: 1v0 "Map": the sides inserted different elements at list.value[1]
    ours:   it gets ["wall"]
    theirs: it gets ["water"]
    both:   it gets those of ours and then those of theirs, whose indices change
)");
    palette.options = {};
    palette.choose(Both{}).gives(list_is + R"(["floor","wall","water"])");
    CHECK_THAT(to_json(palette.merged()), mentions(R"("choice": "both")") && mentions("if_both"));
    CHECK_THAT(to_text(palette.merged()), mentions("decided: ") && mentions("both:   it gets"));
    palette.options.decisions.begin()->second = stele::Value(1);
    CHECK_THAT(palette.error(), mentions("takes a side, and no value"));
    CHECK_THAT(numbers("[1]", "[2]", "[3]").choose(Both{}).error(),
               mentions("takes a side, and not both"));

    numbers("[1,2]", "[1,7,2]", "[1,7,2,8]").gives(list_is + "[1,7,2,8]");
    values_of(Type::set(TypeKind::u8), "[1]", "[1,2]", "[1,3]").gives(list_is + "[1,2,3]");
}

TEST_CASE("taking one side's insert loses nothing else of the other", "[merge]") {
    numbers("[1,2,3]", "[1,2,3,7]", "[9,1,5,3,8]")
        .conflicts(Kind::insert, list_is + "[9,1,5,3,7]", list_is + "[9,1,5,3,8]");
    // What the other side's insert replaced comes back.
    CHECK_THAT(numbers("[1,2]", "[1,5,6]", "[1,2,8]")
                   .conflicts(Kind::insert, list_is + "[1,5,6]", list_is + "[1,2,8]"),
               mentions("[2] becomes [5, 6]") && mentions("[2] becomes [2, 8]"));
    // The 1 was moved there, so no choice may drop it.
    Case moved = numbers("[1,2,3]", "[1,2,3,7]", "[2,3,1]");
    Case(moved).choose(Both{}).gives(list_is + "[2,3,7,1]");
    moved.conflicts(Kind::insert, list_is + "[1,2,3,7]", list_is + "[2,3,1]");

    Case three = numbers("[1,2,3]", "[6,1,4,3,7]", "[8,1,5,3,9]");
    const std::vector<stele::Conflict> open = three.merged().conflicts;
    REQUIRE(open.size() == 3);
    three.options.decisions = {
        {open[0].id, Side::ours}, {open[1].id, Side::theirs}, {open[2].id, Both{}}};
    three.gives(list_is + "[8,1,4,3,7,9]");
    CHECK(three.merged().conflicts.size() == 3);
}

TEST_CASE("a storey can be added or removed while the other side paints another", "[merge]") {
    const std::vector<std::array<std::string, 4>> cases{
        {"0000/0000", "0000/0000/0000", "0000/0002", "0000/0002/0000"},
        {"0000/0000", "1000/0000/0000", "0000/0002", "1000/0002/0000"},
        {"0000/0000", "1000/0000/0000", "0002/0000", "1002/0000/0000"},
        {"0000", "1000/0000", "0002", "1002/0000"},
        {"0000/0000", "7777/0000/0000", "0002/0000", "7777/0002/0000"},
        {"1200/0034", "1200/5034/6600", "1200/0734", "1200/5734/6600"},
        {"1200/0034", "0600/1250/0034", "1207/0034", "0600/1257/0034"},
        {"1200/1200/0000", "0009/1200/1200/0000", "1200/1230/0000", "0009/1200/1230/0000"},
        {"1200/0034/0000", "5034/0000", "1200/0034/0008", "5034/0008"},
        {"0000/0000", "0000/0000/0100", "9999/0000", "9999/0000/0100"}};
    for (const auto& [base, one, other, merged] : cases) {
        CAPTURE(base, one, other);
        storeys(base, one, other).gives(level(merged));
        storeys(base, other, one).gives(level(merged));
    }
    const Type named = Type::list(
        Type::structure({{"name", TypeKind::string}, {"cells", Type::list(TypeKind::u8)}}));
    const auto one_named = [&](const std::string& ours) {
        return values_of(named, R"([{"name":"a","cells":[0,0]}])", ours,
                         R"([{"name":"a","cells":[0,2]}])");
    };
    one_named(R"([{"name":"b","cells":[0,0]},{"name":"a","cells":[1,0]}])")
        .gives(list_is + R"([{"name":"b","cells":[0,0]},{"name":"a","cells":[1,2]}])");
    CHECK(!one_named(R"([{"name":"b","cells":[0,0]},{"name":"c","cells":[0,0]}])").merged().world);
}

TEST_CASE("storeys conflict only where both sides changed the same thing", "[merge]") {
    CHECK_THAT(storeys("0000/0000", "0000/0100/0300", "2000/0200")
                   .conflicts(Kind::value, level("2000/0100/0300"), level("2000/0200/0300")),
               mentions("list.value[1][1]"));
    storeys("0000", "1000/0000", "0000/0500")
        .conflicts(Kind::insert, level("1000/0000"), level("1000/0500"));
    // One that was removed, or replaced by one that is not like it, has no place for paint.
    storeys("1200/0034", "0034", "1250/0034")
        .conflicts(Kind::value, level("0034"), level("1250/0034"));
    // The first storey is gone, and the second has been painted, though each is mostly blank.
    const std::string shifted = "700022200000000/000000033300000";
    const std::string painted = "011100000000009/000022200000000";
    storeys("011100000000000/000022200000000", shifted, painted)
        .conflicts(Kind::value, level(shifted), level(painted));
    storeys("1200", "7777/8888", "1250").conflicts(Kind::value, level("7777/8888"), level("1250"));
}

TEST_CASE("paint stays on its storey, wherever storeys come and go", "[merge]") {
    std::mt19937 random(19);
    for (int round = 0; round < 200; ++round) {
        // Each storey has a mark of its own, then three cells for each side to paint.
        std::vector<std::string> base;
        for (char mark = '1'; mark < '6'; ++mark) base.push_back(std::string(4, mark) + "000000");
        std::array<std::vector<std::string>, 3> lists{base, base, base};
        const std::size_t at = random() % base.size();
        const bool removes = round % 3 == 0;
        for (std::size_t paint = 0; paint < 6; ++paint) {
            const std::size_t storey = random() % base.size();
            if (removes && storey == at) continue;
            lists.at(paint / 3)[storey][4 + paint] = lists[2][storey][4 + paint] = '9';
        }
        for (auto* list : {&lists.front(), &lists.back()}) {
            const auto place = list->begin() + static_cast<std::ptrdiff_t>(at);
            removes ? list->erase(place) : list->insert(place + round % 2, "7777000000");
        }
        const auto text = [](const std::vector<std::string>& list) {
            std::string joined;
            for (const std::string& storey : list) joined += "/" + storey;
            return joined.substr(1);
        };
        CAPTURE(text(lists[0]), text(lists[1]));
        storeys(text(base), text(lists[0]), text(lists[1])).gives(level(text(lists[2])));
    }
}

TEST_CASE("a conflict over long values shows where they differ", "[merge]") {
    const std::string painted =
        long_list(5000, {{4500, 3}, {4501, 4}, {4700, 5}, {4800, 6}, {4900, 6}});
    const stele::Conflict grid = numbers(long_list(5000, {}), long_list(5001, {{4000, 7}}), painted)
                                     .merged()
                                     .conflicts.at(0);
    CHECK_THAT(grid.if_ours, mentions("which differs from the base at [4000] (adds [7])"));
    CHECK_THAT(
        grid.if_theirs,
        mentions(
            "at [4500..4501] ([0, 0] -> [3, 4]), [4700] (0 -> 5), [4800] (0 -> 6) and 1 more"));
    // What both did comes last.
    const std::string marked = long_list(300, {{9, 1}, {10, 2}, {11, 3}, {200, 4}});
    const stele::Conflict shared = numbers(marked, long_list(299, {{9, 1}, {10, 8}, {11, 3}}),
                                           long_list(300, {{9, 1}, {10, 8}, {11, 3}, {200, 5}}))
                                       .merged()
                                       .conflicts.at(0);
    CHECK_THAT(shared.if_theirs, mentions("at [200] (4 -> 5), [10] (2 -> 8)"));

    const std::string start = '"' + std::string(300, 'a');
    const stele::Conflict text =
        values_of(TypeKind::string, start + "old\"", start + "mine\"", start + "yours\"")
            .merged()
            .conflicts.at(0);
    CHECK_THAT(text.if_ours, mentions("aold\" -> ...") && mentions("amine\""));
    CHECK_THAT(text.if_theirs, mentions("ayours\""));

    const auto appended = [](int last) { return "[9," + long_list(300, {{299, last}}).substr(1); };
    CHECK_THAT(numbers("[9]", appended(1), appended(2)).merged().conflicts.at(0).if_theirs,
               mentions("differs from ours at [299] (1 -> 2)"));

    Case removed("1v0 Map cells=" + long_list(300, {}), "1v0 Map",
                 "1v0 Map cells=" + long_list(300, {{250, 1}}));
    CHECK_THAT(removed.merged().conflicts.at(0).if_theirs, mentions("at value[250] (0 -> 1)"));
}

} // namespace test::merging
