// A packed delta with what it needs to travel alone: a checksum, and the hashes of both ends.
#include <stele/codec.hpp>

#include "base/attempt.hpp"
#include "format/binary/header.hpp"
#include "format/binary/wire.hpp"
#include "format/delta/packed_delta.hpp"
#include "format/signatures.hpp"
#include "schema/limits.hpp"
#include "snapshot/pages/hash.hpp"

#include <array>

namespace stele {

using namespace detail;

namespace {

constexpr std::uint64_t delta_version = 2;

/// A delta names types by their positions, which the world's hash does not cover.
std::uint32_t short_fingerprint(const Schema& schema) {
    return static_cast<std::uint32_t>(schema.fingerprint());
}

template <class T> void put_fixed(Bytes& out, T number) {
    append(out, std::as_bytes(std::span(&number, 1)));
}

template <class T> T take_fixed(WireReader& in) {
    const ByteView bytes = in.bytes(sizeof(T));
    return in.failed() ? 0 : load_as<T>(bytes.data());
}

/// What follows the signature and the checksum, once those hold.
Result<ByteView> checked_body(ByteView delta, const Limits& limits) {
    if (!text_of(delta).starts_with(delta_signature)) {
        if (delta_signature.starts_with(text_of(delta))) return damaged("the delta is cut short");
        return wrong_kind(delta, "a delta");
    }
    STELE_TRY(check_file_size(delta.size(), limits));
    WireReader in(delta.subspan(delta_signature.size()));
    const auto checksum = take_fixed<std::uint64_t>(in);
    const ByteView body = in.bytes(in.left());
    if (in.failed() || hash_bytes(body) != checksum) return damaged("the delta fails its checksum");
    return body;
}

Result<Snapshot> read_network_delta(const Snapshot& base, ByteView body, const Limits& limits) {
    WireReader in(body);
    const std::uint64_t version = in.number(UINT32_MAX);
    if (version > delta_version) return newer_format(version, delta_version);
    const auto base_hash = take_fixed<std::uint64_t>(in);
    const auto types = take_fixed<std::uint32_t>(in);
    const auto hash = take_fixed<std::uint64_t>(in);
    const ByteView stored_header = in.bytes(in.count());
    if (!in.require(version == delta_version)) return damaged("the delta does not add up");
    if (base_hash != base.hash()) {
        return Error(ErrorCode::conflict, cat("the delta is from the world ", to_hex(base_hash),
                                              ", but the base is ", to_hex(base.hash())));
    }
    if (types != short_fingerprint(base.schema())) {
        return Error(ErrorCode::conflict,
                     "the delta is from a world that declares other types than the base");
    }

    Header header{state_of(base).schema, base.metadata()};
    if (!stored_header.empty()) {
        STELE_LET(header, read_header(stored_header, limits));
    }
    STELE_TRY(check_limits(*header.schema, limits));
    const bool same_schema = *header.schema == base.schema();
    Checks checks(limits);
    DeltaChain chain(same_schema ? base : Snapshot(),
                     same_schema ? state_of(base).schema : header.schema, checks);
    DeltaHistory none;
    STELE_TRY(apply_packed_delta(chain, in.bytes(in.left()), none));
    STELE_LET(const Snapshot world, chain.finish(hash));
    return world.with_metadata(std::move(header.metadata));
}

} // namespace

Result<Bytes> to_delta(const Snapshot& base, const Snapshot& snapshot, const Limits& limits) {
    const bool same_schema = base.schema() == snapshot.schema();
    STELE_TRY(check_limits(snapshot.schema(), limits));
    STELE_TRY(Footprint(limits).check(snapshot));
    Bytes header;
    if (!same_schema || base.metadata() != snapshot.metadata()) {
        STELE_TRY(check_metadata(snapshot.metadata()));
        header = write_header({state_of(snapshot).schema, snapshot.metadata()});
    }
    STELE_LET(const Bytes packed, pack_delta(same_schema ? base : Snapshot(), snapshot, limits));

    Bytes delta;
    append(delta, bytes_of(delta_signature));
    put_fixed(delta, std::uint64_t{0});
    const std::size_t body = delta.size();
    put_number(delta, delta_version);
    put_fixed(delta, base.hash());
    put_fixed(delta, short_fingerprint(base.schema()));
    put_fixed(delta, snapshot.hash());
    put_sized(delta, header);
    append(delta, packed);
    store_as(&delta[delta_signature.size()], hash_bytes(ByteView(delta).subspan(body)));
    STELE_TRY(check_file_size(delta.size(), limits));
    return delta;
}

Result<Snapshot> apply_delta(const Snapshot& base, ByteView delta, const Limits& limits) {
    STELE_LET(const ByteView body, checked_body(delta, limits));
    return within_memory([&] { return read_network_delta(base, body, limits); });
}

} // namespace stele
