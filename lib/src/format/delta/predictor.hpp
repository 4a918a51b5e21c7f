// Guessing a field's next values. The writer and the reader must guess the same bits, whatever
// their platforms and floating-point modes, so a `StandardFloatModes` must be alive around each
// call.
#pragma once

#include "base/float_modes.hpp"
#include "format/delta/number_field.hpp"

namespace stele::detail {

/// The numbers are part of the format.
enum class Prediction : std::uint8_t {
    /// It stays as it was.
    same,
    /// It changes as it did the last time.
    linear,
    /// It gains `factor` times another field, as that was before the tick or as it is after.
    add_old,
    add_new,
    /// It becomes what another field was, or is.
    copy_old,
    copy_new,
};

struct Predictor {
    Prediction how = Prediction::same;
    /// Of the same kind as the field.
    NumberField other{};
    std::uint64_t factor = 0;
    /// If not 0, the field's floats are mostly whole numbers divided by this.
    std::uint32_t grid = 0;

    [[nodiscard]] bool has_other() const { return how >= Prediction::add_old; }
    [[nodiscard]] bool adds() const { return has_other() && how < Prediction::copy_old; }
    [[nodiscard]] bool needs_new() const {
        return how == Prediction::add_new || how == Prediction::copy_new;
    }
};

inline constexpr std::uint32_t finest_grid = 1'000'000'000;

/// One column of a range as it is, as it was, and as it was before that, with the rows in one
/// order.
struct ColumnValues {
    PageRef now;
    PageRef last;
    PageRef before_last;
};

/// The field's guesses for all rows, or for those that are `picked`.
void guess_field(Numbers& guesses, std::span<const ColumnValues> columns, const NumberField& field,
                 const Predictor& predictor, std::span<const std::uint32_t> picked = {});
/// The same for all rows, written straight into that field of `rows`.
void guess_field(Page& rows, std::span<const ColumnValues> columns, const NumberField& field,
                 const Predictor& predictor);

/// Floats to the nearest whole numbers of steps, and back.
void to_grid(Numbers& values, NumberKind kind, std::uint32_t grid);
void from_grid(Numbers& values, NumberKind kind, std::uint32_t grid);

/// A float as predictions take it: zero if it is so small or so large that a sum or product could
/// leave the normal numbers, where platforms and modes differ.
double tame_float(std::uint64_t bits, NumberKind kind);
std::uint64_t float_bits(double value, NumberKind kind);

} // namespace stele::detail
