#include "types/routes.hpp"

#include <chrono>

namespace test::times {

using namespace std::chrono_literals;
using routes::Holder;
using routes::OnePart;
using stele::Type;
using stele::TypeKind;
using stele::Value;
namespace chrono = std::chrono;

using Frames = chrono::duration<std::int32_t, std::ratio<1, 60>>;
/// As MSVC has them.
using NarrowMinutes = chrono::duration<int, std::ratio<60>>;
using HundredsOfNanoseconds = chrono::duration<std::int64_t, std::ratio<1, 10'000'000>>;

struct GameClock {};

struct Timers {
    chrono::milliseconds cooldown = 250ms;
    chrono::duration<float> fade{};
    Frames stun{};
    chrono::hours day{};
    chrono::system_clock::time_point saved{};
    chrono::sys_days born{};
    chrono::time_point<GameClock, Frames> due{};
    chrono::year_month_day feast{};
    std::map<chrono::seconds, int> waves{};

    friend bool operator==(const Timers&, const Timers&) = default;
};
STELE_FIELDS(Timers, cooldown, fade, stun, day, saved, born, due, feast, waves);

/// A struct of the game's that only looks like a duration.
struct Wait {
    int minutes = 7;
};
STELE_FIELDS(Wait, minutes, removed("seconds"));

template <class Duration> struct Task {
    Duration wait{};
    std::vector<Task> steps;
};
template <class Duration> STELE_FIELDS(Task<Duration>, wait, steps);

Type count_of(const char* unit, TypeKind kind = TypeKind::i64) {
    return Type::structure({{unit, kind}});
}

std::string load_count(OnePart& part, const char* unit, const Value& count,
                       TypeKind kind = TypeKind::i64) {
    return part.load(count_of(unit, kind), Value::object({{unit, count}}));
}

std::string load_instant(OnePart& part, std::int64_t seconds, std::uint32_t nanoseconds) {
    const Type split =
        Type::structure({{"seconds", TypeKind::i64}, {"nanoseconds", TypeKind::u32}});
    const Value time = Value::object({{"seconds", seconds}, {"nanoseconds", nanoseconds}});
    return part.load(Type::structure({{"since_1970", split}}),
                     Value::object({{"since_1970", time}}));
}

TEST_CASE("durations, time points and dates are saved with their units") {
    const Timers timers{1500ms,
                        chrono::duration<float>(0.5F),
                        Frames(3),
                        24h,
                        chrono::system_clock::time_point(1'700'000'000s + 250us),
                        chrono::sys_days(chrono::days(-1)),
                        chrono::time_point<GameClock, Frames>(Frames(90)),
                        chrono::year(2024) / 2 / 29,
                        {{-5s, 1}, {30s, 2}}};
    OnePart part{Timers{}};
    routes::check_every_route(part.world, [&] { *part.world.edit<Timers>(part.entity) = timers; });
    CHECK((*part.world.get<Timers>(part.entity) == timers));
    CHECK(
        to_string(*part.world.get(part.entity, "Part")) ==
        "{cooldown: {milliseconds: 1500}, fade: {seconds: 0.5}, stun: {ticks_of_1_over_60_s: 3}, "
        "day: {hours: 24}, saved: {since_1970: {seconds: 1700000000, nanoseconds: 250000}}, "
        "born: {since_1970: {days: -1}}, due: {since_epoch: {ticks_of_1_over_60_s: 90}}, "
        "feast: {year: 2024, month: 2, day: 29}, waves: [[{seconds: -5}, 1], [{seconds: 30}, 2]]}");
    CHECK(part.world.set_field(part.entity, "Part", "cooldown.milliseconds", 20));
    CHECK(part.world.get<Timers>(part.entity)->cooldown.count() == 20);
    CHECK(stele::Condition::parse("Part.cooldown.milliseconds<50")
              ->find(part.world.snapshot())
              ->holds);
#ifndef STELE_NO_SQLITE
    CHECK(routes::ask(part.world, R"(select "cooldown.milliseconds" from Part)") == Value(20));
#endif

    const stele::Schema empty = stele::Schema().component("Part", Type());
    stele::World old(empty);
    old.set(old.spawn(), "Part", Value::object({}));
    part.world.restore(old.snapshot()).value();
    CHECK((*part.world.get<Timers>(part.entity) == Timers{}));
}

TEST_CASE("a time has one form, whichever width and unit a standard library gives it") {
    const auto hash = [](auto time) {
        return OnePart(Holder<decltype(time)>{time}).world.snapshot().hash();
    };
    CHECK(hash(NarrowMinutes(-90)) == hash(chrono::duration<std::int64_t, std::ratio<60>>(-90)));

    using Nano = chrono::sys_time<chrono::nanoseconds>;
    using Micro = chrono::sys_time<chrono::microseconds>;
    CHECK(hash(Nano(-1500ms)) == hash(Micro(-1500ms)));
    CHECK(hash(Nano(-1500ms)) == hash(chrono::sys_time<HundredsOfNanoseconds>(-1500ms)));
    CHECK(hash(Nano::max()) == hash(Micro::max()));
    CHECK(hash(Nano::min()) == hash(Micro::min()));
    for (const Nano time : {Nano::min(), Nano::min() + 1ns, Nano(-1ns), Nano(-1s), Nano(),
                            Nano::max() - 1ns, Nano::max()}) {
        CHECK((stele::from_value<Nano>(stele::to_value(time)).value() == time));
    }

    OnePart coarse{Holder<Micro>{}};
    CHECK(load_instant(coarse, -2, 123'456'789) ==
          "{since_1970: {seconds: -2, nanoseconds: 123456000}}");
    CHECK(coarse.world.snapshot().hash() == coarse.world.full_snapshot().hash());
    CHECK_THAT(load_instant(coarse, 0, 1'000'000'000), mentions("less than a second"));
    OnePart fine{Holder<Nano>{}};
    CHECK_THAT(load_instant(fine, 10'000'000'000, 0), mentions("beyond the range"));
    CHECK_THAT(load_instant(fine, -10'000'000'000, 0), mentions("beyond the range"));
    OnePart narrow{Holder<NarrowMinutes>{}};
    CHECK_THAT(load_count(narrow, "minutes", 3'000'000'000), mentions("whose count has 32 bits"));
}

TEST_CASE("a load converts a duration to its new unit, unless that loses the saved one") {
    OnePart part{Holder<chrono::milliseconds>{}, stele::Schema().accept_drops()};
    CHECK(load_count(part, "seconds", -2) == "{milliseconds: -2000}");
    CHECK(load_count(part, "microseconds", 3000) == "{milliseconds: 3}");
    CHECK(load_count(part, "ticks_of_1_over_60_s", 3, TypeKind::u8) == "{milliseconds: 50}");
    CHECK(load_count(part, "seconds", 0.1F, TypeKind::f32) == "{milliseconds: 100}");
    CHECK_THAT(load_count(part, "microseconds", 3001),
               mentions("Part.held of 1v0 is {microseconds: 3001}, which does not fit its new type "
                        "{milliseconds: i64}"));
    CHECK_THAT(load_count(part, "seconds", INT64_MAX / 999), mentions("does not fit"));
    CHECK_THAT(load_count(part, "seconds", 0.0004, TypeKind::f64), mentions("does not fit"));
    CHECK_THAT(part.load(TypeKind::i64, 5), mentions("does not fit"));

    OnePart real{Holder<chrono::duration<float>>{}};
    CHECK(load_count(real, "milliseconds", 100) == "{seconds: 0.1}");
    CHECK(load_count(real, "minutes", 0.25, TypeKind::f64) == "{seconds: 15}");
    CHECK_THAT(load_count(real, "milliseconds", 100'000'000'001), mentions("does not fit"));

    OnePart whole{Holder<chrono::sys_time<chrono::milliseconds>>{}};
    CHECK(load_instant(whole, -2, 500'000'000) == "{since_1970: {milliseconds: -1500}}");
    CHECK_THAT(load_instant(whole, 2, 1), mentions("does not fit"));
    OnePart split{Holder<chrono::system_clock::time_point>{}};
    load_instant(whole, -2, 500'000'000);
    stele::LoadReport report;
    split.world.restore(whole.world.snapshot(), {.report = &report}).value();
    CHECK(split.text("held") == "{since_1970: {seconds: -2, nanoseconds: 500000000}}");
    CHECK_THAT(to_text(report), mentions("from milliseconds to seconds and nanoseconds"));

    OnePart own{Holder<Wait>{}};
    CHECK(load_count(own, "seconds", 120) == "{minutes: 7}");
}

TEST_CASE("a load converts the durations in a type that holds itself") {
    OnePart old{Task<chrono::seconds>{1s, {{2s, {}}}}};
    OnePart part{Task<chrono::milliseconds>{}};
    part.world.restore(old.world.snapshot()).value();
    CHECK(part.text("steps[0].wait") == "{milliseconds: 2000}");
}

TEST_CASE("a migration sees a duration in today's unit, or as it was if that does not fit") {
    stele::Schema schema;
    schema.set_version(1).migration(1, [](stele::Migration& save) {
        save.each("Part", [](stele::Entity, Value& part) {
            Value& held = part["held"];
            if (const Value left = held.take("milliseconds"); !left.is_null()) {
                held.set("seconds", left.as_int() / 1000);
            }
            held["seconds"] = held["seconds"].as_int() + 10;
        });
    });
    OnePart part{Holder<chrono::seconds>{}, schema};
    CHECK(load_count(part, "minutes", 2) == "{seconds: 130}");
    CHECK(load_count(part, "milliseconds", 1500) == "{seconds: 11}");
}

} // namespace test::times
