// A schema refuses a C++ type of which a save would leave something out.
#include "support/catch.hpp"

#include <functional>

namespace test::unsaved_state {

// clang-format off
// A constructor keeps the compiler from counting the fields.
struct Built { explicit Built(int = 0) {} };
struct First { explicit First(int = 0) {} float x = 0, y = 0, z = 0; };     STELE_FIELDS(First, y, z);
struct Middle { explicit Middle(int = 0) {} float x = 0, y = 0, z = 0; };   STELE_FIELDS(Middle, z, x);
struct Last { explicit Last(int = 0) {} float x = 0, y = 0, z = 0; };       STELE_FIELDS(Last, x, y);
class Secret { public: std::string name; [[nodiscard]] const std::string& pin() const { return pin_; } private: std::string pin_; };
STELE_FIELDS(Secret, name);
struct Dense { explicit Dense(int = 0) {} char a = 0, b = 0; short c = 0; };  STELE_FIELDS(Dense, a, c);
struct InTail { explicit InTail(int = 0) {} double a = 0; float b = 0, c = 0; };  STELE_FIELDS(InTail, a, b);
struct Parent { explicit Parent(int = 0) {} int a = 0, b = 0, c = 0; };
struct Child : Parent { int d = 0; };                                       STELE_FIELDS(Child, a, c, d);
struct Heir : Last { int d = 0; };                                          STELE_FIELDS(Heir, base(Last), d);
struct Unions { union { int a, b; }; int c; };                              STELE_FIELDS(Unions, a, b);
struct Virtual { virtual ~Virtual() = default; std::string a, b; };         STELE_FIELDS(Virtual, b);
struct Holder { std::map<int, std::vector<std::optional<Last>>> deep; };    STELE_FIELDS(Holder, deep);
struct Actor { virtual ~Actor() = default; int hp = 0, mp = 0; };
struct Hero : Actor { std::int64_t gold = 0; int level = 0; };              STELE_FIELDS(Hero, hp, mp, level);
struct Unit { virtual ~Unit() = default; int hp = 0; };                     STELE_FIELDS(Unit, hp);
struct Knight : Unit { int gold = 0, level = 0; };                          STELE_FIELDS(Knight, hp, level);
struct Squire : Unit { int gold = 0, level = 0; };                          STELE_FIELDS(Squire, base(Unit), level);
struct Mage : Unit { double mana = 0, range = 0; };                         STELE_FIELDS(Mage, base(Unit), range);
#pragma pack(push, 4)
struct Tight { explicit Tight(int = 0) {} bool on = false; int n = 0; double t = 0; };  STELE_FIELDS(Tight, on, t);
struct Packed { explicit Packed(int = 0) {} bool on = false; double t = 0; };  STELE_FIELDS(Packed, on, t);
#pragma pack(pop)
struct Part {};
struct Pose : Part { float x = 0; };                                        STELE_FIELDS(Pose, x);
struct Stray { explicit Stray(int = 0) {} float m = 0; Pose pose; };        STELE_FIELDS(Stray, pose);

struct Body : Part { explicit Body(int = 0) {} Pose pose; float m = 0; };   STELE_FIELDS(Body, pose, m);
struct Chain : Part { explicit Chain(int = 0) {} std::array<Pose, 2> links; };  STELE_FIELDS(Chain, links);
struct OnPacked : Packed { double u = 0; };                                 STELE_FIELDS(OnPacked, on, t, u);
struct Archer : Unit { int arrows = 0; double range = 0; };                 STELE_FIELDS(Archer, base(Unit), arrows, range);
struct Padded { explicit Padded(int = 0) {} char a = 0; double b = 0; bool c = false; void* d = nullptr; char e[3]{}; };
STELE_FIELDS(Padded, e, b, a, c, transient(d));
struct Aligned { explicit Aligned(int = 0) {} char a = 0; alignas(16) float b = 0; };  STELE_FIELDS(Aligned, a, b);
struct Plain { double a; char b; };
struct OnPlain : Built, Plain { explicit OnPlain(int = 0) : Plain{} {} char c = 0; };  STELE_FIELDS(OnPlain, a, b, c);
struct OnlyPlain : Plain { explicit OnlyPlain(int = 0) : Plain{} {} };      STELE_FIELDS(OnlyPlain, a, b);
struct Left { virtual ~Left() = default; char a = 0; };                     STELE_FIELDS(Left, a);
struct Right { virtual ~Right() = default; int b = 0; };
struct Both final : Left, Right { char c = 0; };                            STELE_FIELDS(Both, base(Left), b, c);
struct Twice final : Left, Unit { char c = 0; };                            STELE_FIELDS(Twice, a, base(Unit), c);
struct Shared : virtual Right { int c = 0; };                               STELE_FIELDS(Shared, b, c);
struct Known : std::enable_shared_from_this<Known> { explicit Known(int = 0) {} int a = 0; };
STELE_FIELDS(Known, a, skip_rest());

struct Towards { int centre = 0; bool operator()(int a, int b) const { return a - centre < b - centre; } };
struct Ranks { std::set<int, Towards> order; };                             STELE_FIELDS(Ranks, order);
// clang-format on

template <class T> std::string declaring() {
    return misuse([] { stele::Schema().component<T>("It"); });
}

template <class T> bool is_accepted() {
    return stele::Schema().component<T>("It").find(stele::Role::component, "It") != nullptr;
}

TEST_CASE("a class whose layout shows a field that its macro leaves out is refused", "[types]") {
    CHECK(
        declaring<Last>() ==
        R"(component "It": STELE_FIELDS leaves out a field of Last, after y; list it, or list it )"
        "as transient(name). If it cannot be listed and need not be saved, add skip_rest()");
    CHECK_THAT(declaring<First>(), mentions("of First, before y"));
    CHECK_THAT(declaring<Middle>(), mentions("of Middle, before z"));
    CHECK_THAT(declaring<Secret>(), mentions("of Secret, after name"));
    CHECK_THAT(declaring<Dense>(), mentions("of Dense, before c"));
    CHECK_THAT(declaring<Child>(), mentions("of Child, before c"));
    CHECK_THAT(declaring<Heir>(), mentions("of Last, after y"));
    CHECK_THAT(declaring<Unions>(), mentions("of Unions, after"));
    CHECK_THAT(declaring<Virtual>(), mentions("of Virtual, before b"));
    CHECK_THAT(declaring<Holder>(), mentions("deep: STELE_FIELDS leaves out a field of Last"));
    CHECK_THAT(declaring<Hero>(), mentions("of Hero, before level"));
    CHECK_THAT(declaring<Mage>(), mentions("of Mage, before range"));
    CHECK_THAT(declaring<Tight>(), mentions("of Tight, before t"));
    CHECK_THAT(declaring<Stray>(), mentions("of Stray, before pose"));
#ifndef _MSC_VER
    CHECK_THAT(declaring<Knight>(), mentions("of Knight, before level"));
    CHECK_THAT(declaring<Squire>(), mentions("of Squire, before level"));
    CHECK_THAT(declaring<InTail>(), mentions("of InTail, after b"));
#endif
}

TEST_CASE("padding, alignment, bases and virtual functions are no holes", "[types]") {
    CHECK(is_accepted<Padded>());
    CHECK(is_accepted<Aligned>());
    CHECK(is_accepted<OnPlain>());
    CHECK(is_accepted<OnlyPlain>());
    CHECK(is_accepted<Both>());
    CHECK(is_accepted<Shared>());
    CHECK(is_accepted<Known>());
    CHECK(is_accepted<Twice>());
    CHECK(is_accepted<Archer>());
    CHECK(is_accepted<Packed>());
    CHECK(is_accepted<OnPacked>());
    CHECK(is_accepted<Body>());
    CHECK(is_accepted<Chain>());
}

TEST_CASE("a container whose comparison has state is refused", "[types]") {
    CHECK_THAT(declaring<Ranks>(), mentions("order: the comparison of this set has state"));
    using ByFunction = std::map<int, int, std::function<bool(int, int)>>;
    using ByPointer = std::set<int, bool (*)(int, int)>;
    CHECK_THAT(declaring<ByFunction>(), mentions("the comparison of this map has state"));
    CHECK_THAT(declaring<ByPointer>(), mentions("has state"));
    CHECK(is_accepted<std::set<int, std::greater<>>>());
}

TEST_CASE("a transient type is never saved, so it may leave anything out", "[types]") {
    stele::Schema schema;
    schema.transient("view").component<Last>("Last").component<Ranks>("Ranks");
    CHECK(schema.declarations(stele::Role::component).size() == 2);
}

} // namespace test::unsaved_state
