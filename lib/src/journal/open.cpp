#include "journal/open.hpp"

#include "codec/signatures.hpp"
#include "store/files.hpp"

#include <stele/codec.hpp>

namespace stele::detail {
namespace {

namespace fs = std::filesystem;

/// A middle way: bigger pages are quicker for keyframes, but make a short journal mostly air.
constexpr int page_size = 16384;

std::uint64_t big_endian(ByteView bytes) {
    std::uint64_t number = 0;
    for (const std::byte byte : bytes) number = number << 8 | static_cast<std::uint64_t>(byte);
    return number;
}

/// SQLite reads the missing end of a file as zeros.
Result<void> check_length(const fs::path& path, ByteView start) {
    if (start.size() < sqlite_header_size) return damaged("the file is cut short");
    std::error_code error;
    // With either of these, the file alone is not the whole database.
    for (const char* suffix : {"-wal", "-journal"}) {
        if (fs::file_size(fs::path(path).concat(suffix), error) != 0 && !error) return {};
    }
    const std::uint64_t page = big_endian(start.subspan(16, 2));
    const std::uint64_t needed = big_endian(start.subspan(28, 4)) * (page == 1 ? 65536 : page);
    const std::uint64_t size = fs::file_size(path, error);
    if (!error && size < needed)
        return damaged("the file is cut short: it has ", size, " bytes and needs ", needed);
    return {};
}

Result<void> migrate(Database& database) {
    STELE_TRY(database.script(cat("PRAGMA page_size = ", page_size, "; BEGIN IMMEDIATE")));
    // Read again under the lock: another program may have been quicker.
    const Result<std::uint64_t> version = database.number("PRAGMA user_version");
    STELE_TRY(version);
    if (*version >= migrations().size()) return database.script("COMMIT");
    for (const std::string_view sql : migrations().subspan(*version))
        STELE_TRY(database.script(std::string(sql)));
    return database.script(cat("PRAGMA application_id = ", big_endian(bytes_of(journal_signature)),
                               "; PRAGMA user_version = ", migrations().size(), "; COMMIT"));
}

} // namespace

Result<Database> open_journal(const fs::path& path, bool read_only) {
    std::error_code ignored;
    if (fs::exists(path, ignored) && !fs::is_regular_file(path, ignored))
        return Error(ErrorCode::foreign, "not a journal: it is not a regular file");
    const Result<Bytes> start = read_file(path, sqlite_header_size);
    const bool fresh =
        !read_only && (start ? start->empty() : start.error().code() == ErrorCode::not_found);
    if (!fresh) {
        STELE_TRY(start);
        if (identify(*start) != FileKind::journal) return wrong_kind(*start, "a journal");
        STELE_TRY(check_length(path, *start));
    }
    Result<Database> database = Database::open(path, read_only);
    STELE_TRY(database);
    const Result<std::uint64_t> version = database->number("PRAGMA user_version");
    STELE_TRY(version);
    if (*version > migrations().size()) return newer_format(*version, migrations().size());
    if (*version == 0 && !fresh) return damaged("there is no format version 0");
    if (*version < migrations().size()) STELE_TRY(migrate(*database));
    return database;
}

} // namespace stele::detail
