// Whether a `-journal` file belongs to the journal beside it.
//
// It holds pages as they were before a write that was cut off. A recorder makes one only to create
// the file, or to enter or leave WAL mode, which changes just the file's header. Any other is
// applied only to a file that is half written.
#include "journal/file/companions.hpp"

#include "journal/rows/tables.hpp"
#include "journal/sqlite/raw_pages.hpp"
#include "store/side_file.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::string_view rollback_signature = "\xD9\xD5\x05\xF9\x20\xA1\x63\xD7";
constexpr std::size_t segment_header_size = 28;

/// What applying it would do.
struct Undoing {
    bool changes_contents = false;
    std::optional<FileHeader> old_header;
};

/// Without what entering or leaving WAL mode changes: the mode, and the counts of changes.
Bytes without_mode(Bytes first_page) {
    if (first_page.empty()) return first_page;
    std::fill_n(&first_page[18], 2, std::byte{0});
    std::fill_n(&first_page[24], 4, std::byte{0});
    std::fill_n(&first_page[92], 8, std::byte{0});
    return first_page;
}

Result<Undoing> read_undoing(Database& database, SideFile& file, std::size_t page_size,
                             std::uint64_t sector) {
    Undoing undoing;
    for (std::uint64_t at = 0;; at = (at + sector - 1) / sector * sector) {
        STELE_LET(const Bytes segment, file.read(at, segment_header_size));
        if (!text_of(segment).starts_with(rollback_signature)) return undoing;
        at += sector;
        for (auto left = big_endian(ByteView(segment).subspan(8, 4)); left != 0; --left) {
            STELE_LET(const Bytes record, file.read(at, 4 + page_size + 4));
            if (record.empty()) return undoing;
            at += record.size();
            const std::uint64_t number = big_endian(ByteView(record).first(4));
            const Bytes old(record.begin() + 4, record.end() - 4);
            STELE_LET(const Bytes now, read_page(database, page_size, number));
            if (number == 1) undoing.old_header = file_header_in(old);
            if (number == 1 ? without_mode(old) != without_mode(now) : old != now) {
                undoing.changes_contents = true;
            }
        }
    }
}

Result<void> check_rows(Database& database) {
    STELE_LET(const Extent extent, read_extent(database));
    STELE_TRY(check_database(database, extent));
    STELE_TRY(read_marks(database, extent));
    std::optional<std::uint64_t> header;
    for (auto tick = extent.from(0); tick; tick = extent.from(*tick + 1)) {
        STELE_LET(const TickRow row, read_tick(database, extent, *tick));
        STELE_TRY(with_tick_data(database, row, use_nothing));
        if (std::exchange(header, row.header) != row.header) {
            STELE_TRY(with_header_data(database, row.header, use_nothing));
        }
        STELE_TRY(check_checkpoints(database, row));
    }
    return {};
}

Result<bool> is_half_written(Database& database, const FileHeader& header) {
    STELE_LET(const std::uint64_t size, database.file_size());
    if (size != header.pages * header.page_size) return true;
    STELE_LET(Database alone,
              Database::open(database.file_name(), Database::Access::read_immutable));
    const Result<void> checked = alone.reading([&] { return check_rows(alone); });
    if (!checked && checked.error().code() != ErrorCode::damaged) return checked.error();
    return !checked;
}

/// `start` is the header of its first segment.
Result<bool> belongs(Database& database, const FileHeader& header, SideFile& file, ByteView start) {
    const std::uint64_t old_pages = big_endian(start.subspan(16, 4));
    const std::uint64_t sector = big_endian(start.subspan(20, 4));
    if (old_pages == 0) {
        // It would empty the file, which must be the new one that it was making.
        STELE_LET(const auto span, raw_span([&](std::uint64_t number) {
                      return read_page(database, header.page_size, number);
                  }));
        return header.change_count <= 1 && (!span || span->empty());
    }
    if (!header.is_journal || big_endian(start.subspan(24, 4)) != header.page_size || sector < 32) {
        return false;
    }
    STELE_LET(const Undoing undoing, read_undoing(database, file, header.page_size, sector));
    const FileHeader old = undoing.old_header.value_or(header);
    const bool header_was_written = header.change_count == old.change_count + 1;
    if (!old.is_journal || (!header_was_written && (header.change_count != old.change_count ||
                                                    header.pages != old_pages))) {
        return false;
    }
    return undoing.changes_contents ? is_half_written(database, header) : header.pages == old_pages;
}

} // namespace

Result<Companion> judge_rollback(Database& database, const FileHeader& header) {
    STELE_LET(SideFile file, SideFile::open(path_beside(database, "-journal")));
    STELE_LET(const Bytes start, file.read(0, segment_header_size));
    if (!text_of(start).starts_with(rollback_signature)) return Companion::none;
    // SQLite leaves alone that of a write that is going on.
    STELE_LET(const bool live, database.is_being_written());
    if (live) return Companion::none;
    STELE_LET(const bool own, belongs(database, header, file, start));
    return own ? Companion::own : Companion::stray;
}

} // namespace stele::detail
