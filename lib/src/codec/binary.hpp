// Parts of reading a .stele file, for those who do not need its world.
#pragma once

#include "codec/header.hpp"

namespace stele::detail {

/// The part before the header, which never changes shape.
inline constexpr std::size_t preamble_size = 24;

/// Where the header ends, if the preamble at the start of `bytes` is to be believed.
std::uint64_t header_end(ByteView bytes);

/// `start` reaches at least to the end of the header.
Result<Header> read_file_header(ByteView start, const Limits& limits);

/// The same for a whole file, all of whose checksums hold.
Result<Header> check_file(ByteView bytes, const Limits& limits);

/// That `snapshot` would load again under `limits`, as long as its file is not too big.
Result<void> check_savable(const Snapshot& snapshot, const Limits& limits);

} // namespace stele::detail
