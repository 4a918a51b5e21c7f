// The first stage of a packed delta: ranges of rows, each number of which is stored as its distance
// from a guess. Tails only follow their rows, and the base's sections all stay.
#pragma once

#include "format/binary/wire.hpp"
#include "format/delta/choose_predictor.hpp"
#include "format/delta/row_sources.hpp"

namespace stele::detail {

/// Only a range of pairs can have more than 1,024.
inline constexpr std::size_t most_predicted_rows = 4096;

/// What a page counts for in the size of predicted rows, beyond its bytes.
inline constexpr std::uint64_t predicted_page_overhead = 1024;

/// How a run of rows names its source.
enum class RunForm : std::uint8_t { new_rows, same_range, elsewhere };

/// A field's code in the script is its kind, plus these.
inline constexpr std::size_t code_of_prediction = 8;
inline constexpr std::size_t code_of_grid = 64;

/// Each leaf takes those of the old one in its place, and the last also those that are left.
template <class Leaves> void hand_on_large_values(const Leaves& old, Leaves& made) {
    for (std::size_t i = 0; i < old.size(); ++i) {
        auto& large = made[std::min(i, made.size() - 1)].large;
        large.insert(large.end(), old[i].large.begin(), old[i].large.end());
    }
}

struct PredictedRows {
    /// Says which ranges are made, and how.
    Bytes script{};
    Bytes bits{};
    /// Of the pages that it makes, with their overhead.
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
