// The bindings of durations, time points and dates.
//
// A duration is a struct whose one field is named for its unit, so a load can tell when that has
// changed. A time point is a struct whose one field is named for its epoch.
#pragma once

#include <stele/detail/converted.hpp>

namespace stele::detail {

/// A fraction of a second, in lowest terms.
struct TimeUnit {
    std::int64_t num = 1;
    std::int64_t den = 1;
};

struct NamedTimeUnit {
    std::string_view name;
    TimeUnit unit;
};

inline constexpr std::array<NamedTimeUnit, 10> named_time_units{{
    {"nanoseconds", {1, 1'000'000'000}},
    {"microseconds", {1, 1'000'000}},
    {"milliseconds", {1, 1'000}},
    {"seconds", {1, 1}},
    {"minutes", {60, 1}},
    {"hours", {3'600, 1}},
    {"days", {86'400, 1}},
    {"weeks", {604'800, 1}},
    {"months", {2'629'746, 1}},
    {"years", {31'556'952, 1}},
}};

/// The name of a field, with zeros after it.
struct TimeField {
    std::array<char, 64> text{};
    std::size_t size = 0;

    constexpr TimeField& operator<<(std::string_view more) {
        for (const char letter : more) text[size++] = letter;
        return *this;
    }
    constexpr TimeField& operator<<(std::int64_t number) {
        if (number >= 10) *this << number / 10;
        text[size++] = static_cast<char>('0' + number % 10);
        return *this;
    }
};

/// One of `named_time_units`, or else a name such as `ticks_of_1_over_60_s`.
constexpr TimeField field_of_unit(TimeUnit unit) {
    for (const NamedTimeUnit& named : named_time_units) {
        if (named.unit.num == unit.num && named.unit.den == unit.den) {
            return TimeField() << named.name;
        }
    }
    return TimeField() << "ticks_of_" << unit.num << "_over_" << unit.den << "_s";
}

/// The unit that `field_of_unit` gives this name to.
std::optional<TimeUnit> unit_of_field(std::string_view name);

template <class Period>
inline constexpr TimeField unit_field = field_of_unit({Period::num, Period::den});

inline void* same_address(void* object) { return object; }

template <class Held, const TimeField& Name>
inline constexpr std::array<Member, 1> only_field{
    {{.name = Name.text.data(), .binding = &binding_of<Held>, .address = &same_address}}};

/// For a class whose only data is a `Held`.
template <class T, class Held, const TimeField& Name>
constexpr Binding bind_wrapper(const char* name, Meaning meaning) {
    static_assert(sizeof(T) == sizeof(Held));
    Binding binding{.form = Form::structure, .name = name, .members = only_field<Held, Name>};
    binding.meaning = meaning;
    return binding;
}

template <class Held, const TimeField& Name, Meaning Means> struct TimeWrapper {
    Held held;
};

template <class Held, const TimeField& Name, Meaning Means>
struct Bind<TimeWrapper<Held, Name, Means>> {
    static constexpr Binding make() {
        return bind_wrapper<TimeWrapper<Held, Name, Means>, Held, Name>(nullptr, Means);
    }
};

template <class Rep>
concept SignedInteger = std::is_integral_v<Rep> && std::is_signed_v<Rep>;

Error count_out_of_range(std::int64_t count, std::size_t size);

template <class Duration>
    requires(standard_name<Duration> == "duration")
struct Bind<Duration> {
    using Rep = typename Duration::rep;
    using Period = typename Duration::period;
    /// Libraries give minutes and longer units different widths.
    static constexpr bool widened =
        SignedInteger<Rep> && sizeof(Rep) < 8 && Period::den == 1 && Period::num >= 60;
    using Wide = TimeWrapper<std::int64_t, unit_field<Period>, Meaning::duration>;

    static Wide save(const Duration& duration) { return {duration.count()}; }
    static Result<void> load(const Wide& saved, Duration& duration) {
        const auto count = static_cast<Rep>(saved.held);
        if (count != saved.held) return count_out_of_range(saved.held, sizeof(Rep));
        duration = Duration(count);
        return {};
    }
    static constexpr Binding make() {
        if constexpr (widened) {
            return bind_converted<Duration, Wide>("duration", false);
        } else {
            return bind_wrapper<Duration, Rep, unit_field<Period>>("duration", Meaning::duration);
        }
    }
};

/// The system's clock counts in another unit in each library, and no one integer has both the range
/// of the coarsest and the resolution of the finest.
struct SplitTime {
    std::int64_t seconds = 0;
    std::uint32_t nanoseconds = 0;
};

/// The greatest and least counts, which stand for "never" and "always", become those of `seconds`.
SplitTime split_time(std::int64_t count, std::int64_t per_second);
/// Rounds down to a whole count.
Result<std::int64_t> join_time(SplitTime time, std::int64_t per_second);

template <> struct Bind<SplitTime> {
    static constexpr std::array<Member, 2> members{
        bind_field<SplitTime, &SplitTime::seconds, false>("seconds"),
        bind_field<SplitTime, &SplitTime::nanoseconds, false>("nanoseconds")};
    static constexpr Binding make() {
        Binding binding{.form = Form::structure, .members = members};
        binding.meaning = Meaning::duration;
        return binding;
    }
};

template <class Clock>
inline constexpr TimeField epoch_field =
    TimeField() << (standard_name<Clock> == "system_clock" ? "since_1970" : "since_epoch");

template <class Clock>
concept IsFileClock = standard_name<Clock>.starts_with('_') || standard_name<Clock> == "file_clock";

template <class Point>
    requires(standard_name<Point> == "time_point" && !IsFileClock<typename Point::clock>)
struct Bind<Point> {
    using Clock = typename Point::clock;
    using Duration = typename Point::duration;
    using Period = typename Point::period;
    static constexpr std::string_view clock = standard_name<Clock>;
    /// Whether this is, in some library, the clock's own unit and not one that the game chose.
    static constexpr bool split = !clock.empty() && clock != "steady_clock" &&
                                  SignedInteger<typename Point::rep> && sizeof(Duration) == 8 &&
                                  Period::num == 1 && Period::den >= 1'000'000 &&
                                  1'000'000'000 % Period::den == 0;
    using Split = TimeWrapper<SplitTime, epoch_field<Clock>, Meaning::none>;

    static Split save(const Point& point) {
        return {split_time(point.time_since_epoch().count(), Period::den)};
    }
    static Result<void> load(const Split& saved, Point& point) {
        const Result<std::int64_t> count = join_time(saved.held, Period::den);
        if (!count) return count.error();
        point = Point(Duration(*count));
        return {};
    }
    static constexpr Binding make() {
        if constexpr (split) {
            return bind_converted<Point, Split>("time_point", true);
        } else {
            return bind_wrapper<Point, Duration, epoch_field<Clock>>("time_point", Meaning::none);
        }
    }
};

struct SavedDate {
    std::int16_t year = 0;
    std::uint8_t month = 0;
    std::uint8_t day = 0;
};

template <> struct Bind<SavedDate> {
    static constexpr std::array<Member, 3> members{
        bind_field<SavedDate, &SavedDate::year, false>("year"),
        bind_field<SavedDate, &SavedDate::month, false>("month"),
        bind_field<SavedDate, &SavedDate::day, false>("day")};
    static constexpr Binding make() { return {.form = Form::structure, .members = members}; }
};

template <class Date>
    requires(standard_name<Date> == "year_month_day")
struct Bind<Date> {
    static SavedDate save(const Date& date) {
        return {static_cast<std::int16_t>(static_cast<int>(date.year())),
                static_cast<std::uint8_t>(static_cast<unsigned>(date.month())),
                static_cast<std::uint8_t>(static_cast<unsigned>(date.day()))};
    }
    static void load(const SavedDate& saved, Date& date) {
        date = Date(decltype(date.year())(saved.year), decltype(date.month())(saved.month),
                    decltype(date.day())(saved.day));
    }
    static constexpr Binding make() { return bind_converted<Date, SavedDate>("date", false); }
};

} // namespace stele::detail
