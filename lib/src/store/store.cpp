#include <stele/store.hpp>

#include "codec/header.hpp"
#include "codec/signatures.hpp"
#include "store/files.hpp"

#include <algorithm>

namespace stele {

using namespace detail;

namespace {

bool ends_in_json(const std::filesystem::path& path) {
    std::u8string name = path.filename().u8string();
    std::ranges::transform(name, name.begin(), [](char8_t letter) {
        return letter >= 'A' && letter <= 'Z' ? char8_t(letter | 0x20) : letter;
    });
    return name.ends_with(u8".json");
}

Result<void> write(const Snapshot& snapshot, const std::filesystem::path& path) {
    // What would not load must not replace what does.
    STELE_TRY(verify(snapshot));
    STELE_TRY(check_metadata(snapshot.metadata()));
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored)) {
        const Result<Bytes> start = read_file(path, sqlite_header_size);
        STELE_TRY(start);
        if (text_of(*start).starts_with(sqlite_signature) ||
            text_of(*start).starts_with(wal_signature)) {
            return Error(ErrorCode::foreign,
                         "will not replace a journal, or any file of SQLite's, with a world");
        }
    }
    return ends_in_json(path) ? replace_file(path, bytes_of(to_json(snapshot)))
                              : replace_file(path, to_binary(snapshot));
}

} // namespace

Result<void> save(const Snapshot& snapshot, const std::filesystem::path& path) {
    const Result<void> written = write(snapshot, path);
    return written ? written : in_file(path, written.error());
}

Result<void> save(const World& world, const std::filesystem::path& path, Metadata metadata) {
    return save(world.full_snapshot().with_metadata(std::move(metadata)), path);
}

Result<Snapshot> load(const std::filesystem::path& path) {
    // A big file of another kind is refused by its start. A pipe can be read only once.
    constexpr std::size_t glance = 65536;
    std::error_code ignored;
    const bool regular = std::filesystem::is_regular_file(path, ignored);
    Result<Bytes> bytes = read_file(path, regular ? glance : SIZE_MAX);
    if (bytes && regular && bytes->size() == glance && identify(*bytes) <= FileKind::json) {
        bytes = read_file(path);
    }
    if (!bytes) return in_file(path, bytes.error());
    const Result<Snapshot> snapshot = from_bytes(*bytes);
    return snapshot ? snapshot : in_file(path, snapshot.error());
}

Result<FileKind> identify_file(const std::filesystem::path& path) {
    const Result<Bytes> start = read_file(path, 4096);
    if (!start) return in_file(path, start.error());
    return identify(*start);
}

} // namespace stele
