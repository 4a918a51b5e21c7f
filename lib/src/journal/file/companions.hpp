// Whose the `-wal` and `-journal` files beside a journal are.
//
// SQLite applies whichever files have those names. So they are judged before it reads anything,
// and it is never left to find a stray one: that of another recording.
#pragma once

#include "journal/sqlite/database.hpp"
#include "store/files.hpp"

namespace stele::detail {

enum class Companion : std::uint8_t {
    /// It is missing, or has nothing that SQLite would apply.
    none,
    own,
    stray,
};

struct Companions {
    Companion log = Companion::none;
    Companion rollback = Companion::none;
    /// The journal was not closed, and its own `-wal` file is not there.
    bool log_is_missing = false;

    [[nodiscard]] bool any(Companion kind) const { return log == kind || rollback == kind; }
};

/// It changes nothing, and a recorder may be at work meanwhile. The file may be cut short, or its
/// first page damaged.
Result<Companions> judge_companions(Database& database);

/// Renames those that are stray: `NAME-wal` becomes `NAME.stray-wal`. Only for the writer.
Result<void> set_strays_aside(const Database& database, const Companions& companions);

/// Whether a file of SQLite's is beside the database, whoever's it is.
bool has_companion(const Path& path);

/// The size of the file whose name is the database's and then `suffix`, or 0.
std::uint64_t size_beside(const Database& database, const char* suffix);
Path path_beside(const Database& database, const char* suffix);

// log_owner.cpp and rollback_owner.cpp. Each looks once, so a writer at work can mislead it.

struct FileHeader;
struct SessionRow;

/// `session` is the row in the file itself, or null.
Result<Companion> judge_log(Database& database, const FileHeader& header,
                            const SessionRow* session);
Result<Companion> judge_rollback(Database& database, const FileHeader& header);

/// The page size that the `-wal` file gives, or 0.
Result<std::size_t> log_page_size(const Database& database);

} // namespace stele::detail
