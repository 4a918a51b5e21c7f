// The first stage of a packed delta: ranges of rows, each number of which is stored as its distance
// from a guess. It leaves the base's sections in place, and their tails as they were.
#pragma once

#include "format/binary/wire.hpp"
#include "format/delta/choose_predictor.hpp"
#include "format/delta/row_sources.hpp"

namespace stele::detail {

/// Only a range of pairs can have more than 1,024.
inline constexpr std::size_t most_predicted_rows = 4096;

/// How a run of rows names its source.
enum class RunForm : std::uint8_t { new_rows, same_range, elsewhere };

/// A field's code in the script is its kind, plus these.
inline constexpr std::size_t code_of_prediction = 8;
inline constexpr std::size_t code_of_grid = 64;

struct PredictedRows {
    /// Says which ranges are made, and how.
    Bytes script{};
    Bytes bits{};
    /// Of the pages that it makes.
    std::uint64_t size = 0;
    DeltaHistory history{};
    /// The base with those pages. They need not make a world.
    std::vector<SectionRef> sections;
};

/// Takes the ranges in which enough has changed to be worth it. `base` has the schema of `state`.
PredictedRows write_predicted_rows(const State& base, const DeltaHistory& history,
                                   const State& state, PredictorChooser& chooser);

/// False if the script makes no sense, or makes other than `size` bytes of pages.
bool read_predicted_rows(ByteView script, ByteView bits, std::uint64_t size,
                         std::span<PendingSection> sections, DeltaHistory& history);

} // namespace stele::detail
