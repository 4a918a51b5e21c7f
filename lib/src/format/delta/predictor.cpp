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

/// One field of a page's rows.
template <class Bits> struct FieldColumn {
    FieldColumn(const Page& page, const NumberField& field)
        : first(page.data.get() + field.offset), stride(page.stride) {}

    Bits operator[](std::size_t row) const { return load_as<Bits>(first + row * stride); }

    std::byte* first;
    std::size_t stride;
};

/// `operands` are the values before the last, or the other field's.
template <class Float, class Bits, class Use>
void with_float_guess(FieldColumn<Bits> last, FieldColumn<Bits> operands,
                      const Predictor& predictor, const Use& use) {
    const auto add = [&](auto step_of) {
        use([=](std::size_t row) {
            const auto value = tame<Float>(last[row]);
            const Float step = step_of(value, tame<Float>(operands[row]));
            return step == 0 ? last[row] : std::bit_cast<Bits>(Float{value + step});
        });
    };
    if (!predictor.adds()) return add([](Float value, Float before) { return value - before; });
    add([factor = tame<Float>(predictor.factor)](Float, Float other) { return other * factor; });
}

/// Calls `use` with a function from a row to the bits of its guess, which reads no other row.
template <class Bits, class Use>
void with_guess(std::span<const ColumnValues> columns, const NumberField& field,
                const Predictor& predictor, const Use& use) {
    const ColumnValues& own = columns[field.column];
    const FieldColumn<Bits> last(*own.last, field);
    FieldColumn<Bits> operands = last;
    if (predictor.how == Prediction::linear) operands = {*own.before_last, field};
    if (predictor.has_other()) {
        const ColumnValues& source = columns[predictor.other.column];
        operands = {predictor.needs_new() ? *source.now : *source.last, predictor.other};
    }
    if (predictor.how != Prediction::linear && !predictor.adds()) {
        return use([=](std::size_t row) { return operands[row]; });
    }
    if constexpr (sizeof(Bits) >= 4) {
        using Float = std::conditional_t<sizeof(Bits) == 4, float, double>;
        if (is_float(field.kind)) return with_float_guess<Float>(last, operands, predictor, use);
    }
    use([=, adds = predictor.adds(), factor = predictor.factor](std::size_t row) {
        const std::uint64_t value = last[row];
        return static_cast<Bits>(value + (adds ? operands[row] * factor : value - operands[row]));
    });
}

} // namespace

void guess_field(Numbers& guesses, std::span<const ColumnValues> columns, const NumberField& field,
                 const Predictor& predictor, std::span<const std::uint32_t> picked) {
    guesses.resize(picked.empty() ? columns[field.column].last->rows : picked.size());
    with_width(field.kind, [&]<class Bits>(Bits) {
        with_guess<Bits>(columns, field, predictor, [&](auto guess) {
            std::size_t at = 0;
            if (picked.empty()) {
                for (std::uint64_t& number : guesses) number = guess(at++);
            }
            for (const std::size_t row : picked) guesses[at++] = guess(row);
        });
    });
}

void guess_field(Page& rows, std::span<const ColumnValues> columns, const NumberField& field,
                 const Predictor& predictor) {
    with_width(field.kind, [&]<class Bits>(Bits) {
        with_guess<Bits>(columns, field, predictor, [&](auto guess) {
            const FieldColumn<Bits> out(rows, field);
            for (std::size_t row = 0, count = rows.rows; row < count; ++row) {
                store_as<Bits>(out.first + row * out.stride, guess(row));
            }
        });
    });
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
