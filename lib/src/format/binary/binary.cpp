// The .stele file: a preamble that never changes shape, the header, then the blocks.
#include <stele/codec.hpp>

#include "base/attempt.hpp"
#include "format/binary/binary.hpp"
#include "format/binary/delta.hpp"
#include "format/binary/origins.hpp"
#include "format/signatures.hpp"
#include "snapshot/pages/hash.hpp"
#include "snapshot/validate/footprint.hpp"

namespace stele {

using namespace detail;

namespace {

constexpr std::uint32_t format_version = 2;

constexpr std::size_t checksum_at = 8;
/// The checksum covers all from here to the end of the header.
constexpr std::size_t version_at = 16;
constexpr std::size_t header_size_at = 20;

Error cut_short(std::size_t size, std::uint64_t needed) {
    return damaged("the file is cut short: it has ", size, " bytes and needs at least ", needed);
}

Result<void> check_within_limits(const Snapshot& snapshot, const Limits& limits) {
    STELE_TRY(check_metadata(snapshot.metadata()));
    return check_limits(snapshot, limits);
}

} // namespace

std::size_t Pieces::size() const {
    std::size_t total = 0;
    for (const Bytes& part : parts) total += part.size();
    return total;
}

Result<Bytes> Pieces::joined() && {
    return within_memory([&]() -> Result<Bytes> {
        Bytes file;
        file.reserve(size());
        for (Bytes& part : parts) append(file, std::exchange(part, {}));
        return file;
    });
}

Bytes detail::write_file_header(const Header& header) {
    const Bytes encoded = write_header(header);
    Bytes start(preamble_size + encoded.size());
    copy_bytes(start.data(), binary_signature.data(), binary_signature.size());
    store_as(&start[version_at], format_version);
    store_as(&start[header_size_at], static_cast<std::uint32_t>(encoded.size()));
    copy_bytes(start.data() + preamble_size, encoded.data(), encoded.size());
    store_as(&start[checksum_at], hash_bytes(ByteView(start).subspan(version_at)));
    return start;
}

Result<void> detail::check_savable(const Snapshot& snapshot, const Limits& limits) {
    STELE_TRY(check_within_limits(snapshot, limits));
    return verify(snapshot);
}

Result<Bytes> detail::encode_to(TakePiece take, Snapshot snapshot, const Limits& limits,
                                Threads threads) {
    STELE_TRY(check_within_limits(snapshot, limits));
    Header header{state_of(snapshot).schema, snapshot.metadata(), snapshot.hash(), snapshot.size()};
    Outgoing content = write_delta(state_of(Snapshot()), state_of(snapshot));
    const OriginsRef origins = carried_origins(settle_origins(snapshot));
    STELE_LET(const std::vector<Block> last,
              write_origins(*origins, header.entities, limits, threads));
    header.origin_blocks = static_cast<std::uint32_t>(last.size());
    // An entry has a fixed size, so the header is as long as it will be.
    header.blocks.resize(count_blocks(content) + last.size());

    std::uint64_t size = 0;
    const auto add = [&](ByteView piece) {
        size += piece.size();
        return size > limits.max_file_bytes ? Result<void>() : take(piece);
    };
    auto entry = header.blocks.begin();
    const auto add_block = [&](const StoredBlock& block) {
        *entry++ = {hash_bytes(block.stored), block.stored.size(), block.raw_size};
        return add(block.stored);
    };
    const auto check = [&] { return verify(std::exchange(snapshot, {})); };
    STELE_TRY(add(write_file_header(header)));
    STELE_TRY(stream_blocks(std::move(content), threads, check, add_block));
    for (const Block& block : last) STELE_TRY(add_block({block.raw_size, block.stored}));
    STELE_TRY(check_file_size(size, limits));
    return write_file_header(header);
}

Result<Pieces> detail::encode(Snapshot snapshot, const Limits& limits, Threads threads) {
    return within_memory([&]() -> Result<Pieces> {
        Pieces file;
        const auto keep = [&](ByteView piece) {
            file.parts.emplace_back(piece.begin(), piece.end());
            return Result<void>();
        };
        STELE_LET(file.parts[0], encode_to(keep, std::move(snapshot), limits, threads));
        return file;
    });
}

Result<Bytes> detail::encode_whole(Snapshot snapshot, const Limits& limits, Threads threads) {
    STELE_LET(Pieces file, encode(std::move(snapshot), limits, threads));
    return std::move(file).joined();
}

Result<std::vector<std::byte>> to_bytes(const Snapshot& snapshot, const Limits& limits) {
    return encode_whole(snapshot, limits);
}

Result<Snapshot> from_bytes(std::span<const std::byte> bytes, const Limits& limits) {
    switch (identify(bytes)) {
    case FileKind::binary: return decode(bytes, limits);
    case FileKind::json: return from_json(text_of(bytes), limits);
    default: return wrong_kind(bytes, "a stele world");
    }
}

std::uint64_t detail::header_end(ByteView bytes) {
    return std::uint64_t{preamble_size} +
           (bytes.size() < preamble_size ? 0 : load_as<std::uint32_t>(&bytes[header_size_at]));
}

Result<Header> detail::read_file_header(ByteView start, const Limits& limits) {
    if (identify(start) != FileKind::binary) return wrong_kind(start, "a .stele file");
    if (start.size() < preamble_size) return cut_short(start.size(), preamble_size);
    if (!text_of(start).starts_with(binary_signature)) {
        return damaged("the file's signature is wrong; was it handled as text?");
    }
    if (header_end(start) > start.size()) return cut_short(start.size(), header_end(start));
    start = start.first(static_cast<std::size_t>(header_end(start)));
    if (hash_bytes(start.subspan(version_at)) != load_as<std::uint64_t>(&start[checksum_at])) {
        return damaged("the header fails its checksum");
    }
    const auto version = load_as<std::uint32_t>(&start[version_at]);
    if (version > format_version) return newer_format(version, format_version);
    if (version == 0) return damaged("there is no format version 0");
    return read_header(start.subspan(preamble_size), limits);
}

Result<Header> detail::check_file(ByteView bytes, const Limits& limits) {
    STELE_TRY(check_file_size(bytes.size(), limits));
    STELE_LET(Header header, read_file_header(bytes, limits));
    auto at = static_cast<std::size_t>(header_end(bytes));
    for (const Header::BlockEntry& block : header.blocks) {
        if (block.stored_size > bytes.size() - at) {
            return cut_short(bytes.size(), at + block.stored_size);
        }
        if (hash_bytes(bytes.subspan(at, block.stored_size)) != block.checksum) {
            return damaged("the block at byte ", at, " fails its checksum");
        }
        at += block.stored_size;
    }
    if (at != bytes.size()) {
        return damaged("the file has ", bytes.size() - at, " bytes after its last block");
    }
    return header;
}

Result<Snapshot> detail::decode(ByteView bytes, const Limits& limits, Threads threads) {
    return within_memory([&]() -> Result<Snapshot> {
        STELE_LET(Header header, check_file(bytes, limits));
        STELE_TRY(check_entity_count(header.entities, limits));
        std::vector<StoredBlock> blocks;
        ByteView rest = bytes.subspan(static_cast<std::size_t>(header_end(bytes)));
        for (const Header::BlockEntry& block : header.blocks) {
            blocks.push_back({block.raw_size, rest.first(block.stored_size)});
            rest = rest.subspan(block.stored_size);
        }
        const auto content = std::span(blocks).first(blocks.size() - header.origin_blocks);
        Checks checks(limits);
        DeltaChain chain({}, header.schema, checks);
        STELE_TRY(chain.apply(content, threads));
        // A small file is not worth waking a thread.
        STELE_LET(const Snapshot snapshot,
                  chain.finish(header.state_hash, content.size() > 1 ? threads : Threads()));
        if (snapshot.size() != header.entities) {
            return damaged("the header has the wrong number of entities");
        }
        STELE_LET(const Origins origins, read_origins(std::span(blocks).last(header.origin_blocks),
                                                      header.entities, limits, threads));
        return settle_origins(snapshot.with_metadata(std::move(header.metadata)), origins);
    });
}

} // namespace stele
