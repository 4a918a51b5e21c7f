// The .stele file: a preamble that never changes shape, the header, then the blocks.
#include <stele/codec.hpp>

#include "codec/delta.hpp"
#include "codec/header.hpp"
#include "codec/signatures.hpp"
#include "snapshot/hash.hpp"

namespace stele {

using namespace detail;

namespace {

constexpr std::uint32_t format_version = 1;

constexpr std::size_t checksum_at = 8;
/// The checksum covers all from here to the end of the header.
constexpr std::size_t version_at = 16;
constexpr std::size_t header_size_at = 20;
constexpr std::size_t header_at = 24;

Error cut_short(std::size_t size, std::uint64_t needed) {
    return damaged("the file is cut short: it has ", size, " bytes and needs at least ", needed);
}

} // namespace

std::vector<std::byte> to_binary(const Snapshot& snapshot) {
    const std::vector<Block> blocks = write_delta(state_of(Snapshot()), state_of(snapshot));
    Header header{state_of(snapshot).schema, snapshot.metadata(), snapshot.hash(), snapshot.size()};
    std::size_t stored = 0;
    for (const Block& block : blocks) {
        header.blocks.push_back({hash_bytes(block.stored), block.stored.size(), block.raw_size});
        stored += block.stored.size();
    }
    const Bytes encoded = write_header(header);

    Bytes file(header_at);
    file.reserve(header_at + encoded.size() + stored);
    copy_bytes(file.data(), binary_signature.data(), binary_signature.size());
    store_as(&file[version_at], format_version);
    store_as(&file[header_size_at], static_cast<std::uint32_t>(encoded.size()));
    append(file, encoded);
    store_as(&file[checksum_at], hash_bytes(ByteView(file).subspan(version_at)));
    for (const Block& block : blocks) append(file, block.stored);
    return file;
}

Result<Snapshot> from_binary(std::span<const std::byte> bytes) {
    if (identify(bytes) != FileKind::binary) return wrong_kind(bytes, "a .stele file");
    if (bytes.size() < header_at) return cut_short(bytes.size(), header_at);
    if (!text_of(bytes).starts_with(binary_signature)) {
        return damaged("the file's signature is wrong; was it handled as text?");
    }
    const std::size_t header_size = load_as<std::uint32_t>(&bytes[header_size_at]);
    if (header_size > bytes.size() - header_at) {
        return cut_short(bytes.size(), std::uint64_t{header_at} + header_size);
    }
    if (hash_bytes(bytes.subspan(version_at, header_at - version_at + header_size)) !=
        load_as<std::uint64_t>(&bytes[checksum_at])) {
        return damaged("the header fails its checksum");
    }
    const auto version = load_as<std::uint32_t>(&bytes[version_at]);
    if (version > format_version) return newer_format(version, format_version);
    if (version == 0) return damaged("there is no format version 0");
    Result<Header> header = read_header(bytes.subspan(header_at, header_size));
    STELE_TRY(header);

    BlockReader reader;
    std::size_t at = header_at + header_size;
    for (const Header::BlockEntry& block : header->blocks) {
        if (block.stored_size > bytes.size() - at) {
            return cut_short(bytes.size(), at + block.stored_size);
        }
        const ByteView stored = bytes.subspan(at, block.stored_size);
        if (hash_bytes(stored) != block.checksum) {
            return damaged("the block at byte ", at, " fails its checksum");
        }
        STELE_TRY(reader.add(block.raw_size, stored));
        at += stored.size();
    }
    if (at != bytes.size()) {
        return damaged("the file has ", bytes.size() - at, " bytes after its last block");
    }
    const Result<Snapshot> snapshot =
        read_delta(state_of(Snapshot()), header->schema, reader, header->state_hash);
    STELE_TRY(snapshot);
    if (snapshot->size() != header->entities) {
        return damaged("the header has the wrong number of entities");
    }
    return snapshot->with_metadata(std::move(header->metadata));
}

} // namespace stele
