// One side adds a field, and the other makes values that lack it.
#include "merge/case.hpp"
#include "support/allocations.hpp"

namespace test::merging {
namespace {

const Type without_max = Type::structure({{"hp", TypeKind::u8}});
const Type with_max = Type::structure({{"hp", TypeKind::u8}, {"max", TypeKind::u8}});

using Declare = std::function<stele::Schema(const Type&)>;

stele::Schema as_component(const Type& type) { return sketch_schema().component("S", type); }

/// Ours adds the field.
Case adding_max(const std::string& base, const std::string& ours, const std::string& theirs,
                const Declare& declare = as_component) {
    return {sketch(base, declare(without_max)), sketch(ours, declare(with_max)),
            sketch(theirs, declare(without_max))};
}

/// That its one conflict is over this field, and what the value 7 for it gives, either way round.
void check_asks(Case sides, const std::string& field, const std::string& expected) {
    for (int turn = 0; turn < 2; ++turn) {
        const stele::Merge open = sides.merged();
        INFO(to_text(open));
        REQUIRE(open.conflicts.size() == 1);
        CHECK(open.conflicts[0].kind == Kind::new_field);
        CHECK(open.conflicts[0].field == field);
        Case(sides).choose(stele::Value(7)).gives(expected);
        std::swap(sides.ours, sides.theirs);
    }
}

} // namespace

TEST_CASE("one conflict asks for a new field of all the other side's new values", "[merge]") {
    const std::string cats = R"(1v0 A S={"hp":1} | 2v0 B S={"hp":1} | 3v0 C S={"hp":1})";
    const std::string set =
        R"(1v0 A S={"hp":1,"max":0} | 2v0 B S={"hp":1,"max":9} | 3v0 C S={"hp":1,"max":9})";
    const auto with_dogs = [&](const std::string& max) {
        return set + R"( | 4v0 Dog S={"hp":4,"max":)" + max + R"(} | 5v0 Fox S={"hp":5,"max":)" +
               max + "}";
    };
    Case sides = adding_max(cats, set, cats + R"( | 4v0 Dog S={"hp":4} | 5v0 Fox S={"hp":5})");
    check_asks(sides, "max", with_dogs("7"));
    CHECK(
        sides.conflicts(Kind::new_field, with_dogs("9"), with_dogs("0")) ==
        R"(conflict: schema: only ours has the field S.max, and values of theirs need one, as in 4v0 "Dog"; choose a side, or give {"value": ...}
    ours:   they get 9, which is the most common in ours
    theirs: they get 0
)");
    sides.options.decisions.begin()->second = stele::Value(256);
    CHECK_THAT(sides.error(), mentions("S.max: 256 does not fit"));
}

TEST_CASE("a new field is asked for wherever a new value has it, and not for an edit", "[merge]") {
    const auto in = [](const std::function<Type(const Type&)>& wrap, const std::string& base,
                       const std::string& ours, const std::string& theirs) {
        return adding_max("1v0 A S=" + base, "1v0 A S=" + ours, "1v0 A S=" + theirs,
                          [&](const Type& type) {
                              return as_component(Type::structure({{"x", wrap(type)}}));
                          });
    };
    const auto list = [&](const std::string& theirs) {
        return in(Type::list, R"({"x":[{"hp":1},{"hp":2}]})",
                  R"({"x":[{"hp":1,"max":0},{"hp":2,"max":9}]})", theirs);
    };
    list(R"({"x":[{"hp":1},{"hp":3}]})").gives(R"(1v0 A S={"x":[{"hp":1},{"hp":3,"max":9}]})");
    check_asks(list(R"({"x":[{"hp":1},{"hp":2},{"hp":3}]})"), "x[].max",
               R"(1v0 A S={"x":[{"hp":1,"max":0},{"hp":2,"max":9},{"hp":3,"max":7}]})");

    const auto map = [&](const std::string& theirs) {
        return in([](const Type& type) { return Type::map(TypeKind::u8, type); },
                  R"({"x":[[1,{"hp":1}]]})", R"({"x":[[1,{"hp":1,"max":9}]]})", theirs);
    };
    map(R"({"x":[[1,{"hp":3}]]})").gives(R"(1v0 A S={"x":[[1,{"hp":3,"max":9}]]})");
    check_asks(map(R"({"x":[[1,{"hp":1}],[2,{"hp":2}]]})"), "x[].max",
               R"(1v0 A S={"x":[[1,{"hp":1,"max":9}],[2,{"hp":2,"max":7}]]})");

    check_asks(in(Type::set, "{}", "{}", R"({"x":[{"hp":2}]})"), "x[].max",
               R"(1v0 A S={"x":[{"hp":2,"max":7}]})");
    check_asks(in(Type::optional, "{}", "{}", R"({"x":{"hp":2}})"), "x.max",
               R"(1v0 A S={"x":{"hp":2,"max":7}})");
    const auto variant = [](const Type& type) {
        return Type::variant({{"no", TypeKind::u8}, {"yes", type}});
    };
    check_asks(in(variant, "{}", "{}", R"({"x":{"yes":{"hp":2}}})"), "x.yes.max",
               R"(1v0 A S={"x":{"yes":{"hp":2,"max":7}}})");
    in(variant, "{}", "{}", R"({"x":{"no":2}})").gives(R"(1v0 A S={"x":{"no":2}})");
}

TEST_CASE("a value that stays against the side that added a field needs that field too",
          "[merge]") {
    for (const char* ours : {"1v0 Cat", ""}) {
        Case sides = adding_max(R"(1v0 Cat S={"hp":1})", ours, R"(1v0 Cat S={"hp":2})");
        sides.options.prefer = Side::theirs;
        const std::vector<stele::Conflict> all = sides.merged().conflicts;
        const auto field = std::ranges::find(all, Kind::new_field, &stele::Conflict::kind);
        REQUIRE(field != all.end());
        sides.options.decisions[field->id] = stele::Value(7);
        sides.gives(R"(1v0 Cat S={"hp":2,"max":7})");
    }
}

TEST_CASE("new pairs and their unread events share the conflict over a payload's new field",
          "[merge]") {
    const auto world = [](const Type& payload, bool linked) {
        stele::SnapshotBuilder builder(stele::Schema().relation("R", payload).reader("news", "R"));
        builder.spawn({1, 0}).value();
        builder.spawn({2, 0}).value();
        if (linked) {
            const stele::Value old = stele::Value::object({{"hp", 3}});
            builder.link({1, 0}, "R", {2, 0}, old).value();
            builder
                .add_unread("news", stele::Value::object({{"event", "added"},
                                                          {"source", stele::Entity(1, 0)},
                                                          {"target", stele::Entity(2, 0)},
                                                          {"value", old}}))
                .value();
        }
        return *builder.build();
    };
    Case sides(world(without_max, false), world(with_max, false), world(without_max, true));
    REQUIRE(sides.merged().conflicts.size() == 1);
    const stele::Snapshot merged = *sides.choose(stele::Value(7)).merged().world;
    const stele::Value payload = stele::Value::object({{"hp", 3}, {"max", 7}});
    CHECK(merged.pairs("R", {1, 0}).at(0).payload == payload);
    CHECK(merged.unread("news").at(0)["value"] == payload);
}

TEST_CASE("the copies of a new field's value count against the limits", "[merge]") {
    const Type named = Type::structure({{"hp", TypeKind::u8}, {"name", TypeKind::string}});
    std::string many = "[";
    for (int i = 0; i < 1000; ++i) many += "{},";
    const stele::Schema old = as_component(Type::list(without_max));
    Case sides(sketch("1v0 A", old), sketch("1v0 A", as_component(Type::list(named))),
               sketch("1v0 A S=" + many + "]", old));
    sides.options.limits.max_bytes = 100'000;
    CHECK(Case(sides).choose(stele::Value("short")).merged().world);
    sides.choose(stele::Value(std::string(10'000, 'a')));
    CHECK(largest_allocation_in([&] { CHECK_THAT(sides.error(), mentions("max_bytes")); }) <
          1'000'000);
}

} // namespace test::merging
