// The saved words of a Mersenne twister: its next n outputs, which every library agrees on.
//
// They lie in a ring that starts with the least of them, and the first word says which comes next.
// So a draw changes just two words, unless it changes which is the least, and a delta stays small.
#include <stele/detail/engines.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

/// The outputs in their order. False unless `arrange_outputs` gives just these words for them.
bool put_outputs_in_order(EngineWords words) {
    const EngineWords outputs = words.subspan(1);
    if (words[0] >= outputs.size()) return false;
    const auto next = static_cast<std::ptrdiff_t>(words[0]);
    const auto least = std::rotate(outputs.begin(), outputs.begin() + next, outputs.end());
    return std::ranges::min_element(outputs) == (next == 0 ? outputs.begin() : least);
}

/// Undoes `x ^= shifted(x)` for each value, where `shifted` moves bits `by` places and masks them.
template <class Shift>
void undo_xor(EngineWords values, std::uint64_t by, std::uint64_t width, const Shift& shifted) {
    for (std::uint64_t& value : values) {
        std::uint64_t original = value;
        for (std::uint64_t known = by; known < width; known += by) {
            original = value ^ shifted(original);
        }
        value = original;
    }
}

void undo_tempering(const Twister& k, EngineWords values) {
    undo_xor(values, k.l, k.w, [k](std::uint64_t x) { return x >> k.l; });
    undo_xor(values, k.t, k.w, [k](std::uint64_t x) { return x << k.t & k.c; });
    undo_xor(values, k.s, k.w, [k](std::uint64_t x) { return x << k.s & k.b; });
    undo_xor(values, k.u, k.w, [k](std::uint64_t x) { return x >> k.u & k.d; });
}

/// Fills the first n of 2n successive values from the rest. False if those cannot be successive.
bool run_backwards(const Twister& k, EngineWords x) {
    const auto n = static_cast<std::size_t>(k.n);
    const auto m = static_cast<std::size_t>(k.m);
    const std::uint64_t lower = (std::uint64_t{1} << k.r) - 1;
    // x[i + n - 1] was made from the upper bits of x[i - 1] and the lower bits of x[i].
    const auto sources = [&](std::size_t i) {
        const std::uint64_t twisted = x[i + n - 1] ^ x[i + m - 1];
        const std::uint64_t odd = twisted >> (k.w - 1);
        return (twisted ^ odd * k.a) << 1 | odd;
    };
    if ((sources(n) & lower) != (x[n] & lower)) return false;
    for (std::size_t i = n; i > 0; --i) {
        const std::uint64_t both = sources(i);
        x[i] |= both & lower;
        x[i - 1] = both & ~lower;
    }
    x[0] |= sources(0) & lower;
    return true;
}

} // namespace

void arrange_outputs(EngineWords words) {
    const EngineWords outputs = words.subspan(1);
    const auto least = std::ranges::min_element(outputs);
    words[0] = static_cast<std::uint64_t>(outputs.end() - least) % outputs.size();
    std::rotate(outputs.begin(), least, outputs.end());
}

std::vector<std::uint32_t> twister_seeds(const Twister& twister, EngineWords words) {
    const EngineWords outputs = words.subspan(1);
    if (!all_within(outputs, 0, UINT64_MAX >> (64 - twister.w)) || all_within(outputs, 0, 0) ||
        !put_outputs_in_order(words)) {
        return {};
    }
    undo_tempering(twister, outputs);
    std::vector<std::uint64_t> values(outputs.size() * 2);
    std::ranges::copy(outputs, values.begin() + std::ssize(outputs));
    if (!run_backwards(twister, values)) return {};
    std::vector<std::uint32_t> seeds;
    seeds.reserve(values.size());
    for (const std::uint64_t value : std::span(values).first(outputs.size())) {
        seeds.push_back(static_cast<std::uint32_t>(value));
        if (twister.w > 32) seeds.push_back(static_cast<std::uint32_t>(value >> 32));
    }
    return seeds;
}

} // namespace stele::detail
