#include "format/delta/predictor.hpp"

#include <bit>
#include <cfloat>
#include <cmath>

// The library is also built without contraction, so that a product is rounded before it is added.
static_assert(FLT_EVAL_METHOD == 0,
              "stele: floats must have no excess precision; use SSE2 for them");

namespace stele::detail {

namespace {

template <class Float>
using BitsOf = std::conditional_t<sizeof(Float) == 4, std::uint32_t, std::uint64_t>;

template <class Float> Float tame(std::uint64_t number) {
    using Bits = BitsOf<Float>;
    constexpr int fraction = std::numeric_limits<Float>::digits - 1;
    constexpr Bits bias = std::numeric_limits<Float>::max_exponent - 1;
    constexpr Bits reach = sizeof(Float) == 4 ? 42 : 300;
    const auto bits = static_cast<Bits>(number);
    const Bits exponent = static_cast<Bits>(bits << 1) >> (fraction + 1);
    return std::bit_cast<Float>(exponent - (bias - reach) <= 2 * reach ? bits : Bits{0});
}

template <class Float> std::uint64_t bits_of_float(Float value) {
    return std::bit_cast<BitsOf<Float>>(value);
}

template <class Float>
void predict_floats(Numbers& values, const Numbers& operands, const Predictor& predictor) {
    const auto add = [&](const auto& step_of) {
        const std::size_t count = values.size();
        for (std::size_t i = 0; i < count; ++i) {
            const auto last = tame<Float>(values[i]);
            const Float step = step_of(last, tame<Float>(operands[i]));
            values[i] = step == 0 ? values[i] : bits_of_float<Float>(last + step);
        }
    };
    if (!predictor.adds()) return add([](Float last, Float before) { return last - before; });
    add([factor = tame<Float>(predictor.factor)](Float, Float other) { return other * factor; });
}

/// Turns the last values into the guesses. `operands` are the values before those, or the other
/// field's.
void predict(Numbers& values, const Numbers& operands, NumberKind kind,
             const Predictor& predictor) {
    if (kind == NumberKind::f32) return predict_floats<float>(values, operands, predictor);
    if (kind == NumberKind::f64) return predict_floats<double>(values, operands, predictor);
    const std::uint64_t mask = UINT64_MAX >> (64 - 8 * width_of(kind));
    for (std::size_t i = 0; i < values.size(); ++i) {
        const std::uint64_t step =
            predictor.adds() ? operands[i] * predictor.factor : values[i] - operands[i];
        values[i] = (values[i] + step) & mask;
    }
}

} // namespace

void guess_field(Numbers& guesses, std::span<const ColumnValues> columns, const NumberField& field,
                 const Predictor& predictor, std::span<const std::uint32_t> picked) {
    const auto load_other = [&](Numbers& out) {
        const ColumnValues& source = columns[predictor.other.column];
        load_numbers(out, predictor.needs_new() ? *source.now : *source.last, predictor.other,
                     picked);
    };
    if (predictor.has_other() && !predictor.adds()) return load_other(guesses);
    const ColumnValues& own = columns[field.column];
    load_numbers(guesses, *own.last, field, picked);
    if (predictor.how == Prediction::same) return;
    Numbers operands;
    predictor.adds() ? load_other(operands)
                     : load_numbers(operands, *own.before_last, field, picked);
    predict(guesses, operands, field.kind, predictor);
}

double tame_float(std::uint64_t bits, NumberKind kind) {
    return kind == NumberKind::f32 ? tame<float>(bits) : tame<double>(bits);
}

std::uint64_t float_bits(double value, NumberKind kind) {
    return kind == NumberKind::f32 ? bits_of_float(static_cast<float>(value))
                                   : bits_of_float(value);
}

void to_grid(Numbers& values, NumberKind kind, std::uint32_t grid) {
    for (std::uint64_t& value : values) {
        const double steps = tame_float(value, kind) * grid;
        const double nearest = std::abs(steps) < 0x1p50 ? steps + std::copysign(0.5, steps) : 0;
        value = static_cast<std::uint64_t>(static_cast<std::int64_t>(nearest));
    }
}

void from_grid(Numbers& values, NumberKind kind, std::uint32_t grid) {
    for (std::uint64_t& value : values) {
        value = float_bits(static_cast<double>(static_cast<std::int64_t>(value)) / grid, kind);
    }
}

} // namespace stele::detail
