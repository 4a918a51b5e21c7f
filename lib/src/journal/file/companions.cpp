#include "journal/file/companions.hpp"

#include "journal/file/session_row.hpp"
#include "journal/rows/pieces.hpp"
#include "store/side_file.hpp"

namespace stele::detail {
namespace {

namespace fs = std::filesystem;

std::uint64_t size_of(const Path& path) {
    std::error_code error;
    const std::uint64_t size = fs::file_size(path, error);
    return error ? 0 : size;
}

bool is_there(const Path& path) {
    std::error_code ignored;
    return fs::exists(fs::symlink_status(path, ignored));
}

/// A verdict, and what a writer at work would have changed by the next.
struct Look {
    Companions companions;
    std::uint64_t change_count = 0;
    std::optional<SessionRow> session;
    Bytes log_header;

    [[nodiscard]] bool is_fine() const {
        return !companions.any(Companion::stray) && !companions.log_is_missing;
    }
    [[nodiscard]] bool confirms(const Look& last) const {
        return companions.log == last.companions.log &&
               companions.rollback == last.companions.rollback &&
               change_count == last.change_count && session == last.session &&
               log_header == last.log_header;
    }
};

/// Version 1 does not say whether it was closed, and stays in WAL mode if a reader had it open. But
/// it enters that mode only to be written to, so it should have some ticks.
Result<bool> is_unclosed_version_1(Database& database, const FileHeader& header, Companion log) {
    if (!header.is_journal || header.version != 1 || !header.in_wal_mode) return false;
    if (log == Companion::none && is_there(path_beside(database, "-wal"))) return false;
    STELE_LET(const auto span, raw_span([&](std::uint64_t number) {
                  return read_page(database, header.page_size, number);
              }));
    return span && span->empty();
}

Result<Look> look_at(Database& database) {
    Look look;
    STELE_LET(SideFile log, SideFile::open(path_beside(database, "-wal")));
    STELE_LET(look.log_header, log.read(0, 32));
    STELE_LET(FileHeader header, read_file_header(database));
    if (!header.is_journal) {
        STELE_LET(const std::size_t logged, log_page_size(database));
        header.page_size = logged != 0 ? logged : std::size_t{journal_page_size};
    }
    look.change_count = header.change_count;
    STELE_LET(look.session, raw_session_row(database, header.page_size));
    Companions& found = look.companions;
    STELE_LET(found.log, judge_log(database, header, look.session ? &*look.session : nullptr));
    STELE_LET(found.rollback, judge_rollback(database, header));
    if (found.log == Companion::own) {
        if (found.rollback == Companion::own) found.rollback = Companion::stray;
    } else if (look.session) {
        found.log_is_missing = look.session->has(SessionRow::open);
    } else {
        STELE_LET(found.log_is_missing, is_unclosed_version_1(database, header, found.log));
    }
    return look;
}

Result<void> set_aside(const Database& database, const char* suffix) {
    for (int number = 1;; ++number) {
        Path to = path_beside(database, number == 1 ? ".stray" : cat(".stray", number).c_str());
        // It must not become the companion of yet another file.
        if (is_there(to) || is_there(to.concat(suffix))) continue;
        const Result<void> moved = native_file_system().rename(path_beside(database, suffix), to);
        if (moved) return native_file_system().flush_folder(folder_of(to));
        return moved.error().within(cat("the ", suffix, " file beside it is another recording's"));
    }
}

} // namespace

Result<Companions> judge_companions(Database& database) {
    constexpr int most_looks = 100;
    STELE_LET(Look last, look_at(database));
    for (int looks = 1; !last.is_fine(); ++looks) {
        if (looks == most_looks) return Error(ErrorCode::busy, "another program keeps changing it");
        STELE_LET(Look next, look_at(database));
        if (next.confirms(last)) return next.companions;
        last = std::move(next);
    }
    return last.companions;
}

Result<void> set_strays_aside(const Database& database, const Companions& companions) {
    if (companions.rollback == Companion::stray) STELE_TRY(set_aside(database, "-journal"));
    if (companions.log != Companion::stray) return {};
    // It is only an index of the log, but the other recording's readers may still be using it.
    STELE_TRY(remove_if_there(native_file_system(), path_beside(database, "-shm")));
    return set_aside(database, "-wal");
}

bool has_companion(const Path& path) {
    std::error_code ignored;
    const Path file = fs::weakly_canonical(path, ignored);
    return size_of(Path(file).concat("-wal")) != 0 || size_of(Path(file).concat("-journal")) != 0;
}

std::uint64_t size_beside(const Database& database, const char* suffix) {
    return size_of(path_beside(database, suffix));
}

Path path_beside(const Database& database, const char* suffix) {
    return database.file_name().concat(suffix);
}

} // namespace stele::detail
