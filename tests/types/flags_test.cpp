#include "types/routes.hpp"

namespace test::flags {

using routes::Holder;
using routes::OnePart;
using stele::Type;
using stele::TypeKind;
using stele::Value;

enum class Status : std::uint8_t { none = 0, burning = 1, wet = 2, frozen = 4, chilled = 6 };
STELE_FLAGS(Status, none, burning, wet, was(frozen, "iced"), chilled);
enum class Signed : std::int32_t { low = 1, top = INT32_MIN };
STELE_FLAGS(Signed, low, top);
enum class Wide : std::uint64_t { low = 1, top = std::uint64_t{1} << 63 };
STELE_FLAGS(Wide, low, top);
enum Plain { left = 1, right = 2 };
STELE_FLAGS(Plain, left, right);

struct Body {
    Status status = Status::wet;
    Signed sign{};
    Wide wide{};
    Plain plain{};
    std::map<Status, int> damage{};

    friend bool operator==(const Body&, const Body&) = default;
};
STELE_FIELDS(Body, status, sign, wide, plain, damage);

struct Afflicts {
    Status status{};
};
STELE_FIELDS(Afflicts, status);

Value named(std::initializer_list<const char*> names) {
    return Value::list({names.begin(), names.end()});
}

TEST_CASE("flags are saved as the names of their bits") {
    const Body body{Status{0x85},
                    Signed{INT32_MIN + 1},
                    Wide{0xC000'0000'0000'0000},
                    Plain(3),
                    {{Status::none, 1}, {Status::chilled, 2}, {Status::frozen, 3}}};
    OnePart part{Body{}, stele::Schema().relation<Afflicts>("Afflicts")};
    const stele::Entity other = part.world.spawn();
    routes::check_every_route(part.world, [&] {
        *part.world.edit<Body>(part.entity) = body;
        part.world.relation<Afflicts>().add(part.entity, other, Afflicts{Status::chilled});
    });
    CHECK((*part.world.get<Body>(part.entity) == body));
    CHECK((part.world.relation<Afflicts>().get(part.entity, other)->status == Status::chilled));
    CHECK(to_string(*part.world.get(part.entity, "Part")) ==
          "{status: [burning, frozen, 128], sign: [low, top], wide: [4611686018427387904, top], "
          "plain: [left, right], damage: [[[], 1], [[wet, frozen], 2], [[frozen], 3]]}");
    CHECK(part.world.set_field(part.entity, "Part", "status", named({"wet", "burning"})));
    CHECK((part.world.get<Body>(part.entity)->status == Status{3}));
#ifndef STELE_NO_SQLITE
    CHECK(routes::ask(part.world, "select status from Part") == Value(R"(["burning", "wet"])"));
#endif

    stele::World old(stele::Schema().component("Part", Type()));
    old.set(old.spawn(), "Part", Value::object({}));
    part.world.restore(old.snapshot()).value();
    CHECK(part.text("status") == "[wet]");
}

TEST_CASE("branches that change different flags merge") {
    OnePart part{Holder<Status>{Status::wet}};
    const stele::Snapshot base = part.world.snapshot();
    const stele::Snapshot ours = part.with("held", named({"burning"}));
    const stele::Snapshot theirs = part.with("held", named({"wet", "frozen"}));
    part.world.restore(merge(base, ours, theirs)->world.value()).value();
    CHECK(part.text("held") == "[burning, frozen]");
}

TEST_CASE("a patch can replace each flag with the next") {
    OnePart part{Holder<Status>{Status{3}}};
    routes::check_every_route(
        part.world, [&] { part.world.edit<Holder<Status>>(part.entity)->held = Status::chilled; });
    CHECK(part.text("held") == "[wet, frozen]");
}

TEST_CASE("a number in a file sets each of its bits") {
    OnePart part{Holder<Status>{Status::wet}};
    std::string json = to_json(part.world.snapshot());
    json.replace(json.rfind(R"(["wet"])"), 7, "[0, 5, 9]");
    part.world.restore(stele::from_json(json).value()).value();
    CHECK(part.text("held") == "[burning, frozen, 8]");
    CHECK(part.world.snapshot().hash() == part.world.full_snapshot().hash());
}

TEST_CASE("flags of older saves load by name") {
    stele::Schema schema;
    const bool migrates = GENERATE(false, true);
    if (migrates) {
        schema.set_version(1).migration(
            1, [](stele::Migration& save) { save.each("Part", [](stele::Entity, Value&) {}); });
    }
    OnePart part{Holder<Status>{}, schema};
    const Type moved =
        Type::enumeration(TypeKind::i16, {{"iced", 1}, {"wet", -0x8000}, {"gone", 4}, {"old", 5}});
    const Type kept = Type::enumeration(TypeKind::u8, {{"nothing", 0}, {"burning", 1}, {"all", 3}});

    SECTION("from flags") {
        CHECK(part.load(Type::set(moved), named({"iced", "wet"})) == "[wet, frozen]");
        CHECK_THAT(part.load(Type::set(moved), named({"gone"})), mentions("does not fit"));
        CHECK_THAT(part.load(Type::set(moved), Value::list({64})), mentions("does not fit"));
    }
    SECTION("from an integer") {
        CHECK(part.load(TypeKind::u32, 5) == "[burning, frozen]");
        CHECK(part.load(TypeKind::i8, -127) == "[burning, 128]");
        CHECK(part.load(Type::optional(TypeKind::u8), 0) == "[]");
        CHECK_THAT(part.load(TypeKind::u32, 256), mentions("is 256, which does not fit"));
    }
    SECTION("from an enum whose values were combined") {
        CHECK(part.load(moved, -0x7FFF) == "[wet, frozen]");
        CHECK(part.load(kept, "nothing") == "[]");
        CHECK(part.load(kept, 65) == "[burning, 64]");
        CHECK_THAT(part.load(kept, 5), mentions("would now mean frozen"));
        CHECK_THAT(part.load(moved, 65), mentions("does not fit"));
    }
    SECTION("from an enum whose values counted up") {
        const Type counted =
            Type::enumeration({"none", "burning", "wet", "iced", "chilled", "odd"});
        CHECK(part.load(counted, "iced") == "[frozen]");
        CHECK(part.load(counted, "chilled") == "[wet, frozen]");
        CHECK_THAT(part.load(counted, "odd"), mentions("is odd, which does not fit"));
    }
}

} // namespace test::flags
