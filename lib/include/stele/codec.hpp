/// @file
/// Converting snapshots and diffs to bytes or JSON and back, in memory. docs/formats.md and
/// docs/binary-formats.md define the formats.
#pragma once

#include <stele/diff.hpp>
#include <stele/limits.hpp>
#include <stele/text.hpp>

namespace stele {

/// The format of a file. `binary` is a `.stele` file.
enum class FileKind : std::uint8_t { binary, json, journal, unknown };

/// Detects a file's format from its content. The first 100 bytes are enough, unless a JSON file
/// starts with more white space than that.
[[nodiscard]] FileKind identify(std::span<const std::byte> bytes);

/// Encodes a snapshot as the bytes of a `.stele` file. It refuses any snapshot that `from_bytes`
/// would refuse. Equal snapshots give equal bytes, as long as the versions of zstd and FlatBuffers
/// are the same.
Result<std::vector<std::byte>> to_bytes(const Snapshot& snapshot, const Limits& limits = {});
/// Writes a world in the JSON format that `from_json` reads.
[[nodiscard]] std::string to_json(const Snapshot& snapshot);

/// Parses and validates a world in the JSON format.
Result<Snapshot> from_json(std::string_view text, const Limits& limits = {});
/// Decodes and validates the contents of a save file, in either the binary or the JSON format.
Result<Snapshot> from_bytes(std::span<const std::byte> bytes, const Limits& limits = {});

/// Encodes the difference from `base` to `snapshot`, including the schema and the metadata. A peer
/// that has `base` can rebuild `snapshot` from it with `apply_delta`.
Result<std::vector<std::byte>> to_delta(const Snapshot& base, const Snapshot& snapshot,
                                        const Limits& limits = {});
/// Rebuilds a snapshot from `base` and the result of `to_delta`. The bytes get the same validation
/// as a file. Fails with `ErrorCode::conflict` if the delta was made for a different base.
Result<Snapshot> apply_delta(const Snapshot& base, std::span<const std::byte> delta,
                             const Limits& limits = {});

/// Writes a diff in the JSON format that `changes_from_json` and `stele patch` read.
[[nodiscard]] std::string to_json(const Diff& changes);
/// Reads the changes from the JSON form of a diff. The JSON does not record the types of its
/// values, so each value keeps its JSON shape: an entity or an enum value is a string, and a number
/// with a fraction is an `f64`.
Result<std::vector<Change>> changes_from_json(std::string_view text, const Limits& limits = {});

/// Passes the text of `to_json(snapshot)` to `sink` piece by piece, to save memory.
void stream_json(const Snapshot& snapshot, const TextSink& sink);
/// Passes the text of `to_json(changes)` to `sink` piece by piece.
void stream_json(const Diff& changes, const TextSink& sink);
/// Passes the text of `to_json(value)` to `sink` piece by piece.
void stream_json(const Value& value, const TextSink& sink);

/// Returns a change as it appears in the `changes` array of a diff's JSON form.
[[nodiscard]] Value describe(const Change& change);
/// Returns the entities as they appear in the `entities` array of a world's JSON form, with the
/// `sources` of every relation.
[[nodiscard]] Value describe(const Snapshot& snapshot, std::span<const Entity> entities);

} // namespace stele
