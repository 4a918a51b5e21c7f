#include "transform/retype/durations.hpp"

#include "schema/layout.hpp"

#include <stele/detail/times.hpp>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace stele::detail {
namespace {

constexpr TimeUnit second{1, 1};
constexpr TimeUnit nanosecond{1, 1'000'000'000};

struct Amount {
    Value count;
    TimeUnit unit;
};

bool is_split(const Value& value) {
    return value.members().size() == 2 && value.find("seconds") != nullptr &&
           value.find("nanoseconds") != nullptr;
}

bool has_real_count(const Amount& amount) {
    return amount.count.kind() == Value::Kind::f32 || amount.count.kind() == Value::Kind::f64;
}

/// Null unless the result is a whole number of 64 bits.
Value scale_integer(const Amount& from, TimeUnit to) {
    const bool negative = from.count.kind() == Value::Kind::integer && from.count.as_int() < 0;
    const auto bits = static_cast<std::uint64_t>(integer_bits(from.count));
    const auto wide = [](std::int64_t part) { return static_cast<std::uint64_t>(part); };
    std::array factors{negative ? 0 - bits : bits, wide(from.unit.num), wide(to.den)};
    for (std::uint64_t divisor : {wide(from.unit.den), wide(to.num)}) {
        for (std::uint64_t& factor : factors) {
            const std::uint64_t common = std::gcd(factor, divisor);
            factor /= common;
            divisor /= common;
        }
        if (divisor != 1) return {};
    }
    const std::uint64_t most = negative ? std::uint64_t{1} << 63 : UINT64_MAX;
    std::uint64_t product = 1;
    for (const std::uint64_t factor : factors) {
        if (factor != 0 && product > most / factor) return {};
        product *= factor;
    }
    return negative ? Value(static_cast<std::int64_t>(0 - product)) : Value(product);
}

/// The nearest count of this kind, or of any width if that is an integer. Null if there is none.
Value scale_nearest(const Amount& from, TimeUnit to, TypeKind kind) {
    const auto reduced = [](std::int64_t part, std::int64_t other) {
        const std::int64_t rest = part / std::gcd(part, other);
        return static_cast<double>(rest);
    };
    const double count = from.count.as_double();
    const double scaled = count *
                          (reduced(from.unit.num, to.num) * reduced(to.den, from.unit.den)) /
                          (reduced(to.num, from.unit.num) * reduced(from.unit.den, to.den));
    if (is_integer(kind)) return whole_number(std::round(scaled));
    const double most = kind == TypeKind::f32 ? double{std::numeric_limits<float>::max()}
                                              : std::numeric_limits<double>::max();
    if (std::isfinite(count) && std::abs(scaled) > most) return {};
    Value nearest = kind == TypeKind::f32 ? Value(static_cast<float>(scaled)) : Value(scaled);
    return count != 0 && nearest.as_double() == 0 ? Value() : nearest;
}

/// Null where `in_unit_of` gives nothing, but of any width if `kind` is an integer.
Value scale(const Amount& from, TimeUnit to, TypeKind kind) {
    const bool real = has_real_count(from);
    if (!real && is_integer(kind)) return scale_integer(from, to);
    Value nearest = scale_nearest(from, to, kind);
    if (nearest.is_null() || (real && !is_integer(kind))) return nearest;
    const TypeKind saved = !real                                   ? TypeKind::i64
                           : from.count.kind() == Value::Kind::f32 ? TypeKind::f32
                                                                   : TypeKind::f64;
    const Value back = scale_nearest({nearest, to}, from.unit, saved);
    const bool same = back == from.count ||
                      (!back.is_null() && back.as_double() == 0 && from.count.as_double() == 0);
    return same ? nearest : Value();
}

/// Seconds and nanoseconds as one count, in the coarsest unit that holds them exactly.
std::optional<Amount> joined(const Value& value) {
    const Value& seconds = value["seconds"];
    const Value& nanoseconds = value["nanoseconds"];
    if (seconds.kind() != Value::Kind::integer || nanoseconds.kind() != Value::Kind::integer ||
        !fits(nanoseconds, TypeKind::u32)) {
        return std::nullopt;
    }
    if (nanoseconds.as_int() == 0) return Amount{seconds, second};
    const std::int64_t per_second = nanosecond.den / std::gcd(nanosecond.den, nanoseconds.as_int());
    const Result<std::int64_t> count =
        join_time({seconds.as_int(), static_cast<std::uint32_t>(nanoseconds.as_int())}, per_second);
    return count ? std::optional(Amount{*count, {1, per_second}}) : std::nullopt;
}

std::optional<Value> as_split(const Amount& amount) {
    for (std::int64_t per_second = 1; per_second <= nanosecond.den; per_second *= 10) {
        const Value count = scale(amount, {1, per_second}, TypeKind::i64);
        if (count.kind() != Value::Kind::integer) continue;
        const SplitTime time = split_time(count.as_int(), per_second);
        return Value::object({{"seconds", time.seconds}, {"nanoseconds", time.nanoseconds}});
    }
    return std::nullopt;
}

} // namespace

bool has_other_unit(const Value& value, const Type& to) {
    if (!is_duration(to)) return false;
    const std::span<const Value::Member> members = value.members();
    if (is_split(value)) return to.fields().size() == 1;
    return members.size() == 1 && unit_of_field(members[0].name) &&
           (to.fields().size() != 1 || to.fields()[0].name != members[0].name);
}

std::optional<Value> in_unit_of(const Type& to, const Value& value) {
    const Value::Member& first = value.members()[0];
    const std::optional<Amount> amount =
        is_split(value) ? joined(value) : Amount{first.value, *unit_of_field(first.name)};
    if (!amount || !is_number(amount->count)) return std::nullopt;
    if (to.fields().size() == 2) return as_split(*amount);
    const Field& field = to.fields()[0];
    const TypeKind kind = field.type.kind();
    if (!is_integer(kind) && kind != TypeKind::f32 && kind != TypeKind::f64) return std::nullopt;
    Value count = scale(*amount, *unit_of_field(field.name), kind);
    if (count.is_null() || (is_integer(kind) && !fits(count, kind))) return std::nullopt;
    return Value::object({{field.name, std::move(count)}});
}

} // namespace stele::detail
