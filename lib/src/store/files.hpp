// Reading through a `FileSystem`. Errors here do not name the file: callers add that with
// `in_file`.
#pragma once

#include "format/binary/header.hpp"

#include <stele/store.hpp>

namespace stele::detail {

using Path = std::filesystem::path;

/// Enough to tell what a file is.
inline constexpr std::size_t identify_bytes = 65536;

/// The most that one call of the system is asked to read or write. macOS refuses 2 GiB or more, and
/// a network drive on Windows refuses much less.
inline constexpr std::size_t largest_transfer = std::size_t{1} << 24;

Error in_file(const Path& path, const Error& error);

template <class T> Result<T> in_file(const Path& path, Result<T> result) {
    if (!result.has_value()) return in_file(path, result.error());
    return result;
}

inline Error in_use() { return {ErrorCode::busy, "another process or thread is using it"}; }

inline FileSystem& file_system_of(const FileOptions& options) {
    return options.file_system != nullptr ? *options.file_system : native_file_system();
}

/// What the native file system's `create` returns.
class RewindableOutput : public FileSystem::Output {
  public:
    /// Later writes replace the start of the file.
    virtual Result<void> rewind() = 0;
};

inline Path folder_of(const Path& file) {
    return file.has_parent_path() ? file.parent_path() : Path(".");
}

template <class T> bool failed_with(const Result<T>& result, ErrorCode code) {
    return !result.has_value() && result.error().code() == code;
}

inline Result<void> remove_if_there(FileSystem& files, const Path& path) {
    Result<void> removed = files.remove(path);
    return failed_with(removed, ErrorCode::not_found) ? Result<void>() : removed;
}

/// At most `size` bytes.
Result<Bytes> read_start(FileSystem& files, const Path& path, std::size_t size);

/// All of a file that starts like a world, and only the start of any other. It also reads a pipe.
Result<Bytes> read_world_file(FileSystem& files, const Path& path, const Limits& limits);

/// Of a binary file, without reading its blocks.
Result<Header> read_header_only(FileSystem& files, const Path& path, const Limits& limits);

/// Of a world in either form, all of whose checksums hold.
Result<Header> read_checked_header(ByteView bytes, const Limits& limits);

/// Without its folder, in UTF-8.
std::string file_name_of(const Path& path);

/// The patterns are those of `FileSystem::list_matching`.
bool matches_any(std::string_view name, std::span<const std::string> patterns);

/// In any case. `ending` is in small letters.
bool has_ending(const Path& path, std::string_view ending);

} // namespace stele::detail
