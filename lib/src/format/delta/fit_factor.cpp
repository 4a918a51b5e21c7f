#include "format/delta/fit_factor.hpp"

#include <algorithm>
#include <cmath>

namespace stele::detail {

namespace {

/// What one row says of the factor. A float sum was rounded, so that is only a stretch.
struct FactorEstimate {
    double middle = 0;
    double error = 0;
};

double signed_number(std::uint64_t bits, NumberKind kind) {
    const std::size_t unused = 64 - 8 * width_of(kind);
    return static_cast<double>(static_cast<std::int64_t>(bits << unused) >> unused);
}

std::optional<FactorEstimate> estimate_factor(std::uint64_t now, std::uint64_t last,
                                              std::uint64_t other, NumberKind kind) {
    const double by = is_float(kind) ? tame_float(other, kind) : signed_number(other, kind);
    if (by == 0 || now == last) return std::nullopt;
    if (!is_float(kind)) return FactorEstimate{signed_number(now - last, kind) / by, 0};
    const double sum = tame_float(now, kind);
    const double ratio = (sum - tame_float(last, kind)) / by;
    const double sum_error = std::abs(tame_float(now + 1, kind) - sum) / 2;
    const double product_error = kind == NumberKind::f32 ? 0x1p-24 : 0x1p-52;
    return FactorEstimate{ratio, sum_error / std::abs(by) + std::abs(ratio) * product_error};
}

} // namespace

std::optional<std::uint64_t> fit_factor(const Numbers& now, const Numbers& last,
                                        const Numbers& other, NumberKind kind) {
    std::vector<FactorEstimate> estimates;
    estimates.reserve(now.size());
    for (std::size_t i = 0; i < now.size(); ++i) {
        if (const auto one = estimate_factor(now[i], last[i], other[i], kind)) {
            estimates.push_back(*one);
        }
    }
    if (estimates.size() < 3) return std::nullopt;
    const auto middle = estimates.begin() + std::ssize(estimates) / 2;
    std::ranges::nth_element(estimates, middle, {}, &FactorEstimate::middle);
    const FactorEstimate median = *middle;
    if (!(std::abs(median.middle) < 0x1p40)) return std::nullopt;

    double low = median.middle - median.error;
    double high = median.middle + median.error;
    std::size_t near = 0;
    for (const auto& [factor, error] : estimates) {
        if (std::abs(factor - median.middle) <= error + std::abs(median.middle) / 64) ++near;
        if (factor - error > high || factor + error < low) continue;
        low = std::max(low, factor - error);
        high = std::min(high, factor + error);
    }
    if (near * 2 < estimates.size()) return std::nullopt;
    if (!is_float(kind)) return static_cast<std::uint64_t>(std::llround(median.middle));
    // Most time steps are one over a whole number, and 1 is among those.
    const double factor = (low + high) / 2;
    const double rate = factor == 0 ? 0 : std::round(1 / factor);
    const bool is_step =
        rate != 0 && std::abs(1 / rate - factor) <= high - low + std::abs(factor) * 0x1p-23;
    return float_bits(is_step ? 1 / rate : factor, kind);
}

} // namespace stele::detail
