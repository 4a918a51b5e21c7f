// Snapshots to bytes and back. docs/formats.md and docs/binary-formats.md define the forms.
#pragma once

#include <stele/diff.hpp>
#include <stele/limits.hpp>
#include <stele/text.hpp>

namespace stele {

enum class FileKind : std::uint8_t { binary, json, journal, unknown };

/// Judged by content; the first 100 bytes are enough unless JSON starts with more white space than
/// that.
[[nodiscard]] FileKind identify(std::span<const std::byte> bytes);

/// The bytes of a `.stele` file; it refuses what `from_bytes` would. Equal snapshots give equal
/// bytes, for one version of zstd and of FlatBuffers.
Result<std::vector<std::byte>> to_bytes(const Snapshot& snapshot, const Limits& limits = {});
[[nodiscard]] std::string to_json(const Snapshot& snapshot);

Result<Snapshot> from_json(std::string_view text, const Limits& limits = {});
/// Those of a `.stele` file, or JSON.
Result<Snapshot> from_bytes(std::span<const std::byte> bytes, const Limits& limits = {});

/// What a peer that has `base` needs to make `snapshot`, with its schema and metadata.
Result<std::vector<std::byte>> to_delta(const Snapshot& base, const Snapshot& snapshot,
                                        const Limits& limits = {});
/// The reverse. The bytes are checked as a file's are, and the error is `conflict` if they are for
/// another base.
Result<Snapshot> apply_delta(const Snapshot& base, std::span<const std::byte> delta,
                             const Limits& limits = {});

[[nodiscard]] std::string to_json(const Diff& changes);
/// The reverse. The text does not say what types its values have, so they keep the shape that it
/// gives them: an entity or an enum's value is a string, and a number that is not whole an `f64`.
Result<std::vector<Change>> changes_from_json(std::string_view text, const Limits& limits = {});

/// The text of `to_json`, in pieces.
void stream_json(const Snapshot& snapshot, const TextSink& sink);
void stream_json(const Diff& changes, const TextSink& sink);
void stream_json(const Value& value, const TextSink& sink);

/// One element of the `changes` of a diff's JSON form.
[[nodiscard]] Value describe(const Change& change);
/// These elements of the `entities` of a world's JSON form, with the `sources` of every relation.
[[nodiscard]] Value describe(const Snapshot& snapshot, std::span<const Entity> entities);

} // namespace stele
