#include "journal/file/new_journal.hpp"

#include "journal/file/open.hpp"

namespace stele::detail {

namespace {

Result<void> require_free(const Path& path) {
    std::error_code ignored;
    if (std::filesystem::exists(std::filesystem::symlink_status(path, ignored))) {
        return Error(ErrorCode::io, "it is there already, and a new journal never replaces a file");
    }
    if (!has_companion(path)) return {};
    return Error(ErrorCode::io, "the -wal or -journal file of another journal is there, and would "
                                "damage the copy; remove that first");
}

} // namespace

Result<void> write_new_journal(const Path& to, FunctionRef<Result<void>(Database&)> fill) {
    STELE_TRY(in_file(to, Database::check_path(to)));
    STELE_TRY(in_file(to, require_free(to)));
    STELE_LET(const WriteLock write_lock,
              in_file(to, WriteLock::take(native_file_system(), to, {})));
    Result<void> filled;
    const Result<void> placed = write_lock.replace_with([&](const Path& temporary) -> Result<void> {
        STELE_LET(Database database, make_private_journal(temporary));
        STELE_TRY(database.writing([&] { return filled = fill(database); }));
        return require_free(to);
    });
    STELE_TRY(filled);
    return in_file(to, placed ? write_lock.flush_folder() : placed);
}

} // namespace stele::detail
