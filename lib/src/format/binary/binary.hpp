// Parts of reading and writing a .stele file.
#pragma once

#include "format/binary/blocks.hpp"
#include "format/binary/header.hpp"

namespace stele::detail {

/// The part before the header, which never changes shape.
inline constexpr std::size_t preamble_size = 24;

/// Where the header ends, if the preamble at the start of `bytes` is to be believed.
std::uint64_t header_end(ByteView bytes);

/// The preamble and the header, which are the first of a file's `Pieces`.
Bytes write_file_header(const Header& header);

/// `start` reaches at least to the end of the header.
Result<Header> read_file_header(ByteView start, const Limits& limits);

/// The same for a whole file, all of whose checksums hold.
Result<Header> check_file(ByteView bytes, const Limits& limits);

/// A file that was never in one piece of memory.
struct Pieces {
    std::vector<Bytes> parts;

    [[nodiscard]] std::size_t size() const;
    Result<Bytes> joined() &&;
};

/// Refuses what `decode` would. If nothing else holds the snapshot, its pages are freed as the file
/// grows.
Result<Pieces> encode(Snapshot snapshot, const Limits& limits, Threads threads = {});
/// The same in one piece.
Result<Bytes> encode_whole(Snapshot snapshot, const Limits& limits, Threads threads = {});

using TakePiece = FunctionRef<Result<void>(ByteView)>;

/// The same, giving each piece to `take` as it is made, in order and on any of the threads. The
/// first piece only holds a place: the result has the same size, and must replace it.
Result<Bytes> encode_to(TakePiece take, Snapshot snapshot, const Limits& limits, Threads threads);

Result<Snapshot> decode(ByteView bytes, const Limits& limits, Threads threads = {});

/// That `snapshot` would load again under `limits`, as long as its file is not too big.
Result<void> check_savable(const Snapshot& snapshot, const Limits& limits);

} // namespace stele::detail
