// A delta as one run of bytes, for a journal's tick or the network. Its first stage is predicted
// rows, and its second an ordinary delta from what those make. Either can be missing.
#pragma once

#include "format/binary/delta.hpp"
#include "format/delta/choose_predictor.hpp"
#include "format/delta/row_sources.hpp"

namespace stele::detail {

/// `base` is empty or has the schema of `snapshot`. `history` is what the delta that led to it
/// left, and becomes what this one leaves.
Result<Bytes> pack_delta(const Snapshot& base, const Snapshot& snapshot, const Limits& limits,
                         DeltaHistory& history, PredictorChooser& chooser);
/// One that needs no other.
Result<Bytes> pack_delta(const Snapshot& base, const Snapshot& snapshot, const Limits& limits);

/// `history` is as for `pack_delta`.
Result<void> apply_packed_delta(DeltaChain& chain, ByteView delta, DeltaHistory& history);

/// About how long applying it takes, counted in the bytes of a save that take as long to load.
std::uint64_t work_of_delta(ByteView delta);

} // namespace stele::detail
