#include "transform/condition/number_test.hpp"

#include "base/real.hpp"
#include "base/text.hpp"

#include <cmath>
#include <limits>

namespace stele::detail::conditions {
namespace {

using Order = std::partial_ordering;

/// Takes the digits that `text` starts with, and says whether there were any.
bool take_digits(std::string_view& text) {
    const std::size_t count = std::min(text.find_first_not_of("0123456789"), text.size());
    text.remove_prefix(count);
    return count != 0;
}

bool take_one_of(std::string_view& text, std::string_view letters) {
    const bool there = !text.empty() && letters.find(text[0]) != letters.npos;
    if (there) text.remove_prefix(1);
    return there;
}

bool is_decimal(std::string_view text) {
    const bool whole = take_digits(text);
    const bool fraction = take_one_of(text, ".") && take_digits(text);
    if (!whole && !fraction) return false;
    if (!take_one_of(text, "e")) return text.empty();
    take_one_of(text, "+-");
    return take_digits(text) && text.empty();
}

/// A pivot, and how it stands to the written number.
template <class T> std::pair<T, Order> pivot_for(const std::string& number) {
    using Limits = std::numeric_limits<T>;
    const auto real = parse_real<double>(number);
    if constexpr (std::is_floating_point_v<T>) {
        // As in SQL and JSON, an f32 stands for its shortest decimal.
        const T pivot = parse_real<T>(number);
        return {pivot, parse_real<double>(to_string(Value(pivot))) <=> real};
    } else {
        if (const std::optional<T> exact = parse_all<T>(number)) return {*exact, Order::equivalent};
        // A whole number just below the least i64 would round to it.
        const bool whole = number.find_first_not_of("-0123456789") == number.npos;
        if (real < static_cast<double>(Limits::min()) || (whole && real < 0)) {
            return {Limits::min(), Order::greater};
        }
        if (real >= std::ldexp(1.0, Limits::digits)) return {Limits::max(), Order::less};
        return {static_cast<T>(std::floor(real)), std::floor(real) <=> real};
    }
}

} // namespace

bool passes(Operator op, Order order) {
    switch (op) {
    case Operator::equal: return std::is_eq(order);
    case Operator::unequal: return !std::is_eq(order);
    case Operator::less: return std::is_lt(order);
    case Operator::at_most: return std::is_lteq(order);
    case Operator::greater: return std::is_gt(order);
    default: return std::is_gteq(order);
    }
}

std::optional<std::string> number_in(std::string_view text) {
    const std::string sign = text.starts_with('-') ? "-" : "";
    take_one_of(text, "+-");
    const std::string size = folded(text);
    if (size == "nan") return "nan";
    if (size == "inf" || size == "infinity") return sign + "inf";
    if (size.starts_with("0x")) {
        const auto bits = parse_all<std::uint64_t>(std::string_view(size).substr(2), 16);
        return bits ? std::optional(cat(sign, *bits)) : std::nullopt;
    }
    return is_decimal(size) ? std::optional(sign + size) : std::nullopt;
}

NumberTest::NumberTest(TypeKind kind, Operator op, const std::string& number) {
    const auto aim = [&]<class T>(T zero) {
        if (number == "nan") {
            pivot_ = zero;
            passes_.fill(passes(op, Order::unordered));
            passes_[0] = passes(op, Order::equivalent);
            return;
        }
        const auto [pivot, order] = pivot_for<T>(number);
        pivot_ = pivot;
        passes_ = {passes(op, Order::unordered), passes(op, Order::less), passes(op, order),
                   passes(op, Order::greater)};
    };
    switch (kind) {
    case TypeKind::i8: aim(std::int8_t{}); break;
    case TypeKind::i16: aim(std::int16_t{}); break;
    case TypeKind::i32: aim(std::int32_t{}); break;
    case TypeKind::i64: aim(std::int64_t{}); break;
    case TypeKind::u8: aim(std::uint8_t{}); break;
    case TypeKind::u16: aim(std::uint16_t{}); break;
    case TypeKind::u32: aim(std::uint32_t{}); break;
    case TypeKind::u64: aim(std::uint64_t{}); break;
    case TypeKind::f32: aim(float{}); break;
    default: aim(double{});
    }
}

template <class T> bool NumberTest::test(T value, T pivot) const {
    return passes_[value < pivot ? 1 : value > pivot ? 3 : value == pivot ? 2 : 0];
}

bool NumberTest::operator()(const std::byte* value) const {
    return std::visit([&]<class T>(T pivot) { return this->test(load_as<T>(value), pivot); },
                      pivot_);
}

void NumberTest::select(const Page& page, std::size_t offset, std::size_t first,
                        std::vector<std::size_t>& rows) const {
    const auto scan = [&, values = page.data.get() + offset, count = page.rows,
                       stride = page.stride]<class T>(T pivot) {
        for (std::size_t i = 0; i < count; ++i) {
            if (this->test(load_as<T>(values + i * stride), pivot)) rows.push_back(first + i);
        }
    };
    std::visit(scan, pivot_);
}

} // namespace stele::detail::conditions
