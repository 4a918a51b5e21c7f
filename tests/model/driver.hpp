// The model test: one seed's operations on a world and on a naive model, compared after each step.
#pragma once

#include "model/player.hpp"

#include <filesystem>

namespace model {

struct Totals {
    std::uint64_t steps = 0;
    /// Steps, and the operations that their callbacks made.
    std::uint64_t operations = 0;
    Tally tally;

    /// The kinds of operation that never ran, or never had an effect.
    [[nodiscard]] std::vector<std::string> idle() const;
};

/// Plays one seed, with its files in `folder`. Returns where and how the world and the model came
/// to disagree, or an empty text.
std::string play(std::uint32_t seed, const std::filesystem::path& folder, Totals& totals);

} // namespace model
