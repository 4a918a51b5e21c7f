#include "store/files.hpp"

#include "base/attempt.hpp"
#include "base/text.hpp"
#include "format/binary/binary.hpp"
#include "schema/limits.hpp"
#include "snapshot/pages/state.hpp"

#include <stele/text.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

/// A vector zeroes its new bytes. This many are still in the cache when the file's replace them.
constexpr std::size_t read_step = std::size_t{1} << 18;

/// Appends until `bytes` has `size` or the file ends. It takes memory only for what is there.
Result<void> read_up_to(FileSystem::Input& file, Bytes& bytes, std::uint64_t size) {
    const std::uint64_t expected = file.size();
    std::size_t done = bytes.size();
    while (done < size) {
        if (done == bytes.size()) {
            const std::uint64_t next =
                expected >= done ? expected + 1 : std::max<std::uint64_t>(done * 2, identify_bytes);
            const auto room = static_cast<std::size_t>(std::min(size, next));
            // A file of unknown size gets more room only once it has used what it has.
            if (expected >= done || done == bytes.capacity()) bytes.reserve(room);
            bytes.resize(std::min({room, bytes.capacity(), done + read_step}));
        }
        STELE_LET(const std::size_t got, file.read(std::span(bytes).subspan(done)));
        if (got == 0) break;
        done += got;
    }
    bytes.resize(done);
    return {};
}

/// The same up to `size`, but never past the limit.
Result<void> read_within(FileSystem::Input& file, Bytes& bytes, std::uint64_t size,
                         const Limits& limits) {
    STELE_TRY(check_file_size(file.size(), limits));
    STELE_TRY(read_up_to(file, bytes, std::min(size - 1, limits.max_file_bytes) + 1));
    return check_file_size(bytes.size(), limits);
}

Result<void> read_rest_of_world(FileSystem::Input& file, Bytes& bytes, const Limits& limits) {
    STELE_TRY(read_up_to(file, bytes, identify_bytes));
    if (bytes.size() < identify_bytes || identify(bytes) > FileKind::json) return {};
    return read_within(file, bytes, UINT64_MAX, limits);
}

Result<Bytes> read_with(FileSystem& files, const Path& path,
                        FunctionRef<Result<void>(FileSystem::Input&, Bytes&)> read) {
    STELE_LET(const auto file, files.open(path));
    Bytes bytes;
    STELE_TRY(within_memory([&] { return read(*file, bytes); }));
    return bytes;
}

} // namespace

Error in_file(const Path& path, const Error& error) {
    const std::u8string name = path.u8string();
    return error.within(printable(text_of(std::as_bytes(std::span(name)))));
}

std::string file_name_of(const Path& path) {
    const std::u8string name = path.filename().u8string();
    return {name.begin(), name.end()};
}

bool matches_any(std::string_view name, std::span<const std::string> patterns) {
    return std::ranges::any_of(patterns, [&](std::string_view pattern) {
        return pattern.ends_with('*') ? name.starts_with(pattern.substr(0, pattern.size() - 1))
                                      : name == pattern;
    });
}

bool has_ending(const Path& path, std::string_view ending) {
    return folded(file_name_of(path)).ends_with(ending);
}

Result<Bytes> read_start(FileSystem& files, const Path& path, std::size_t size) {
    return read_with(files, path, [&](FileSystem::Input& file, Bytes& bytes) {
        return read_up_to(file, bytes, size);
    });
}

Result<Bytes> read_world_file(FileSystem& files, const Path& path, const Limits& limits) {
    return read_with(files, path, [&](FileSystem::Input& file, Bytes& bytes) {
        return read_rest_of_world(file, bytes, limits);
    });
}

Result<Header> read_header_only(FileSystem& files, const Path& path, const Limits& limits) {
    const Result<Bytes> start =
        read_with(files, path, [&](FileSystem::Input& file, Bytes& bytes) -> Result<void> {
            STELE_TRY(read_up_to(file, bytes, preamble_size));
            if (identify(bytes) != FileKind::binary) return read_rest_of_world(file, bytes, limits);
            return read_within(file, bytes, header_end(bytes), limits);
        });
    STELE_TRY(start);
    if (identify(*start) != FileKind::binary) return read_checked_header(*start, limits);
    return within_memory([&] { return read_file_header(*start, limits); });
}

Result<Header> read_checked_header(ByteView bytes, const Limits& limits) {
    if (identify(bytes) == FileKind::binary) {
        return within_memory([&] { return check_file(bytes, limits); });
    }
    STELE_LET(const Snapshot world, from_bytes(bytes, limits));
    return Header{state_of(world).schema, world.metadata(), world.hash(), world.size()};
}

} // namespace stele::detail
