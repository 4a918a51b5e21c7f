// Finding, from the values alone, how each field is best predicted.
#pragma once

#include "format/delta/predictor.hpp"

#include <map>

namespace stele::detail {

/// It tries every field of a section as another's source only now and then, and in between goes by
/// what it found. So it is best kept from one delta to the next.
class PredictorChooser {
  public:
    struct Choice {
        NumberField field;
        Predictor predictor;
    };

    /// For those of `fields` that have changed, in an order in which a reader can work them out.
    std::vector<Choice> choose(std::uint64_t shape, std::span<const NumberField> fields,
                               std::span<const ColumnValues> columns);

    /// What has worked for a field.
    struct Finding {
        /// From another field.
        std::optional<Predictor> link{};
        std::uint32_t grid = 0;
        /// How many more times to go by it, and how many after the next search.
        unsigned wait = 0;
        unsigned next_wait = 1;
    };

  private:
    /// By the hash of the section's shape, the column and the offset.
    std::map<std::tuple<std::uint64_t, std::size_t, std::size_t>, Finding> findings_;
};

} // namespace stele::detail
