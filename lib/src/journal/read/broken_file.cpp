#include "journal/read/broken_file.hpp"

#include "base/attempt.hpp"
#include "journal/file/rebuild.hpp"
#include "journal/read/moment.hpp"

namespace stele::detail {
namespace {

/// What changes when the file or its log is written.
auto write_stamps(const Path& path) {
    std::error_code ignored;
    const auto stamp = [&](const Path& file) {
        return std::pair(std::filesystem::file_size(file, ignored),
                         std::filesystem::last_write_time(file, ignored));
    };
    return std::pair(stamp(path),
                     stamp(std::filesystem::weakly_canonical(path, ignored).concat("-wal")));
}

/// Nothing if no tick is found, or if the file is written meanwhile, since no lock is held.
Result<std::optional<Rebuilt>> rebuild_file(const Path& path) {
    const auto before = write_stamps(path);
    Result<std::optional<Rebuilt>> rebuilt = within_memory([&]() -> Result<std::optional<Rebuilt>> {
        STELE_LET(PageFile pages, PageFile::open(path));
        return rebuild_journal(pages);
    });
    if (write_stamps(path) != before) return std::optional<Rebuilt>();
    if (!rebuilt) return rebuilt.error().within("cannot gather its rows in a temporary file");
    return rebuilt;
}

/// What the flaw of a rebuilt journal has to add.
std::string_view doubts_of(const Rebuilt& rebuilt) {
    if (rebuilt.lost_extent) return "; ticks may be missing at either end or in its gaps";
    if (rebuilt.lost_log) return "; its last ticks may be in its own -wal file, which is missing";
    return rebuilt.lost_gaps ? "; ticks may be missing in its gaps" : "";
}

/// Whether a file that does not start as a journal has the rows of one.
bool is_journal_without_start(const Path& path) {
    std::error_code ignored;
    if (!std::filesystem::is_regular_file(path, ignored)) return false;
    Result<PageFile> pages = PageFile::open(path);
    const Result<bool> found = pages ? has_journal_rows(*pages) : false;
    return found.has_value() && *found;
}

Result<OpenJournal> open_with_extent(const Path& path, bool read_only) {
    Result<OpenJournal> opened = open_journal(path, read_only);
    if (failed_with(opened, ErrorCode::foreign) && is_journal_without_start(path)) {
        return damaged("its first page is not that of a journal");
    }
    STELE_TRY(opened);
    Database& database = opened->database;
    STELE_TRY(database.reading([&] { return read_extent(database); }));
    return opened;
}

} // namespace

Error with_salvage_advice(const Error& error) {
    return {error.code(), error.message() + "; `stele copy --salvage` saves all that can be read"};
}

Result<OpenJournal> open_or_rebuild(const Path& path, bool read_only) {
    Result<OpenJournal> opened = open_with_extent(path, read_only);
    if (!failed_with(opened, ErrorCode::damaged)) return opened;
    const Error& cause = opened.error();
    if (!read_only) return with_salvage_advice(cause);
    STELE_LET(std::optional<Rebuilt> rebuilt, rebuild_file(path));
    if (!rebuilt) return cause;
    Error flaw(ErrorCode::damaged, cat(cause.message(), doubts_of(*rebuilt)));
    return OpenJournal{std::move(rebuilt->database), cause, std::move(flaw)};
}

Result<void> rebuild_if_broken(const JournalReader& reader) {
    JournalFile& file = reader.file();
    file.rebuild = nullptr;
    if (is_rebuilt(file)) return {};
    Result<void> checked =
        at_one_moment(reader, [](JournalReader& now) { return check_pages(now.file().database); });
    if (!failed_with(checked, ErrorCode::damaged) || file.writer ||
        file.database.in_transaction() || file.database.has_moved()) {
        return checked;
    }
    STELE_LET(std::optional<Rebuilt> rebuilt, rebuild_file(file.database.file_name()));
    // SQLite has read the extent, so it knows more than the pages tell.
    if (rebuilt && rebuilt->lost_gaps) {
        STELE_LET(const Extent extent, JournalReader(reader.shared_file()).extent());
        if (!extent.empty()) STELE_TRY(write_extent(rebuilt->database, extent));
        if (extent.empty()) rebuilt.reset();
    }
    if (rebuilt) file.database = std::move(rebuilt->database);
    return checked;
}

bool try_to_rebuild(const JournalReader& reader) {
    if (is_rebuilt(reader.file())) return false;
    (void)rebuild_if_broken(reader);
    return is_rebuilt(reader.file());
}

} // namespace stele::detail
