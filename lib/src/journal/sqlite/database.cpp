#include "journal/sqlite/database.hpp"

#include "store/held_files.hpp"

#include <stele/text.hpp>

#include <sqlite3.h>

namespace stele::detail {
namespace {

Error unreadable() { return {ErrorCode::io, "cannot read"}; }

/// Null if it has none.
sqlite3_file* file_of(sqlite3* connection) {
    sqlite3_file* file = nullptr;
    sqlite3_file_control(connection, "main", SQLITE_FCNTL_FILE_POINTER, &file);
    return file != nullptr && file->pMethods != nullptr ? file : nullptr;
}

/// With every odd byte escaped, so that no name means anything to SQLite, as ":memory:" would.
std::string uri_of(const std::filesystem::path& path) {
    // On Windows, `C:name` and `\name` are neither relative to the current folder nor absolute.
    std::error_code ignored;
    const std::u8string name =
        (path.has_root_path() ? std::filesystem::absolute(path, ignored) : path).generic_u8string();
    std::string uri = name.starts_with('/')  ? "file://"
                      : path.has_root_path() ? "file:///"
                                             : "file:./";
    for (const char8_t byte : name) {
        const bool plain =
            (byte >= '-' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
        uri += plain ? std::string(1, static_cast<char>(byte)) : '%' + to_hex(byte).substr(14);
    }
    return uri;
}

/// A commit that fails does not pass it on to the connection, but its file keeps it.
int system_errno(sqlite3* connection) {
    int number = sqlite3_system_errno(connection);
    for (const int which : {SQLITE_FCNTL_JOURNAL_POINTER, SQLITE_FCNTL_FILE_POINTER}) {
        sqlite3_file* file = nullptr;
        if (number == 0) sqlite3_file_control(connection, "main", which, &file);
        if (file != nullptr && file->pMethods != nullptr) {
            file->pMethods->xFileControl(file, SQLITE_FCNTL_LAST_ERRNO, &number);
        }
    }
    return number;
}

int bind(sqlite3_stmt* statement, int index, const Database::Argument& argument) {
    if (const auto* number = std::get_if<std::uint64_t>(&argument)) {
        return sqlite3_bind_int64(statement, index, static_cast<sqlite3_int64>(*number));
    }
    if (const auto* text = std::get_if<std::string_view>(&argument)) {
        return sqlite3_bind_text64(statement, index, text->data(), text->size(), SQLITE_STATIC,
                                   SQLITE_UTF8);
    }
    const ByteView bytes = std::get<ByteView>(argument);
    // A null pointer would be taken for NULL.
    if (bytes.empty()) return sqlite3_bind_zeroblob(statement, index, 0);
    return sqlite3_bind_blob64(statement, index, bytes.data(), bytes.size(), SQLITE_STATIC);
}

} // namespace

std::uint64_t SqlRow::number(int column) const {
    return static_cast<std::uint64_t>(sqlite3_column_int64(statement_, column));
}

ByteView SqlRow::bytes(int column) const {
    const auto* data = static_cast<const std::byte*>(sqlite3_column_blob(statement_, column));
    return {data, static_cast<std::size_t>(sqlite3_column_bytes(statement_, column))};
}

void Database::Close::operator()(sqlite3* connection) const { sqlite3_close_v2(connection); }
void FinalizeStatement::operator()(sqlite3_stmt* statement) const { sqlite3_finalize(statement); }

Result<void> Database::check_path(const std::filesystem::path& path) {
    constexpr std::size_t suffix_size = std::string_view("-journal").size();
    constexpr std::size_t longest_name = 255 - suffix_size;
    std::error_code error;
    const std::filesystem::path whole = std::filesystem::absolute(path, error);
    std::filesystem::path full = std::filesystem::weakly_canonical(whole, error);
    if (error) full = whole;
    if (const std::size_t size = full.filename().native().size(); size > longest_name) {
        return Error(ErrorCode::io, cat("its name is too long for SQLite: it has ", size,
                                        " bytes, and the most is ", longest_name));
    }
    const sqlite3_vfs* system = sqlite3_vfs_find(nullptr);
    if (system == nullptr) return {};
    const std::size_t longest = static_cast<std::size_t>(system->mxPathname) - suffix_size;
    if (const std::size_t size = full.u8string().size(); size > longest) {
        return Error(ErrorCode::io, cat("its path is too long for SQLite: in full it has ", size,
                                        " bytes, and the most is ", longest));
    }
    return {};
}

Result<Database> Database::open(const std::filesystem::path& path, Access access) {
    std::string name = access == Access::memory ? ":memory:" : "";
    if (access < Access::scratch) name = uri_of(path);
    if (access == Access::read_immutable) name += "?immutable=1";
    int flags =
        access >= Access::write ? SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE : SQLITE_OPEN_READONLY;
    if (access == Access::memory) flags |= SQLITE_OPEN_NOMUTEX;
    sqlite3* connection = nullptr;
    const int status = sqlite3_open_v2(name.c_str(), &connection, flags | SQLITE_OPEN_URI, nullptr);
    Database database;
    database.connection_.reset(connection);
    if (status != SQLITE_OK && access < Access::scratch) STELE_TRY(check_path(path));
    if (status != SQLITE_OK) return database.last_error();
    if (access < Access::scratch) database.hold_ = hold_database_file(database.file_name());
    database.set_patience(usual_patience);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_DEFENSIVE, 1, nullptr);
    sqlite3_db_config(connection, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    for (const int option : {SQLITE_DBCONFIG_TRUSTED_SCHEMA, SQLITE_DBCONFIG_ENABLE_VIEW,
                             SQLITE_DBCONFIG_ENABLE_TRIGGER}) {
        sqlite3_db_config(connection, option, 0, nullptr);
    }
    STELE_TRY(database.script("PRAGMA cell_size_check = ON; PRAGMA secure_delete = OFF"));
    return database;
}

Result<Bytes> Database::file_bytes(std::uint64_t offset, std::size_t size) {
    Bytes bytes(size);
    if (size == 0) return bytes;
    sqlite3_file* file = file_of(connection_.get());
    if (file == nullptr || file->pMethods->xRead(file, bytes.data(), static_cast<int>(size),
                                                 static_cast<sqlite3_int64>(offset)) != SQLITE_OK) {
        return unreadable();
    }
    return bytes;
}

Result<std::uint64_t> Database::file_size() {
    sqlite3_file* file = file_of(connection_.get());
    sqlite3_int64 size = 0;
    if (file == nullptr || file->pMethods->xFileSize(file, &size) != SQLITE_OK) return unreadable();
    // SQLite takes a file of one byte for empty, and would write over it.
    std::error_code ignored;
    if (size == 0 && std::filesystem::file_size(file_name(), ignored) == 1) size = 1;
    return static_cast<std::uint64_t>(size);
}

bool Database::has_moved() const {
    int moved = 0;
    sqlite3_file_control(connection_.get(), "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return moved != 0;
}

Result<bool> Database::is_being_written() {
    sqlite3_file* file = file_of(connection_.get());
    int reserved = 0;
    if (file == nullptr || file->pMethods->xCheckReservedLock(file, &reserved) != SQLITE_OK) {
        return unreadable();
    }
    return reserved != 0;
}

Result<bool> Database::uses_log() {
    // After a switch that failed, SQLite believes that it was made until it next reads the file.
    STELE_TRY(run("PRAGMA user_version"));
    bool uses = false;
    STELE_TRY(query("PRAGMA journal_mode", {},
                    [&](const SqlRow& row) { uses = text_of(row.bytes(0)) == "wal"; }));
    return uses;
}

bool Database::is_alone() {
    // It holds the lock already, and the test below would release it.
    if (exclusive_) return true;
    sqlite3_file* file = file_of(connection_.get());
    if (file == nullptr) return false;
    const bool alone = file->pMethods->xLock(file, SQLITE_LOCK_EXCLUSIVE) == SQLITE_OK;
    file->pMethods->xUnlock(file, SQLITE_LOCK_SHARED);
    return alone;
}

Result<void> Database::make_exclusive() {
    STELE_TRY(script("PRAGMA locking_mode = EXCLUSIVE"));
    exclusive_ = true;
    return {};
}

void Database::set_patience(std::chrono::milliseconds wait) {
    sqlite3_busy_timeout(connection_.get(), static_cast<int>(wait.count()));
}

bool Database::needs_recovery() const {
    return sqlite3_extended_errcode(connection_.get()) == SQLITE_READONLY_ROLLBACK;
}

bool Database::needs_writable_folder() const {
    const int status = sqlite3_errcode(connection_.get());
    return status == SQLITE_READONLY || status == SQLITE_CANTOPEN;
}

Error Database::last_error() const {
    const std::string message = printable(sqlite3_errmsg(connection_.get()));
    switch (sqlite3_errcode(connection_.get())) {
    // Our statements are fixed, so a plain error means that the tables are not what they should be.
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
    case SQLITE_CORRUPT:
    case SQLITE_NOTADB: return damaged(message);
    case SQLITE_TOOBIG:
    case SQLITE_NOMEM: return {ErrorCode::limit, message};
    case SQLITE_READONLY:
        return {ErrorCode::io, "cannot write: the file or its folder is read-only"};
    case SQLITE_BUSY: return {ErrorCode::busy, "another program has locked it"};
    case SQLITE_FULL: return {ErrorCode::io, "cannot write: the disk is full"};
    case SQLITE_CANTOPEN:
    case SQLITE_IOERR:
        if (const int number = system_errno(connection_.get())) {
            return {ErrorCode::io, cat(message, ": ", std::system_category().message(number))};
        }
        [[fallthrough]];
    default: return {ErrorCode::io, message};
    }
}

Statement Database::prepare(const char* sql, const char** rest) {
    sqlite3_stmt* prepared = nullptr;
    sqlite3_prepare_v2(connection_.get(), sql, -1, &prepared, rest);
    return Statement(prepared);
}

Result<void> Database::query(std::string_view sql, std::initializer_list<Argument> arguments,
                             FunctionRef<void(const SqlRow&)> visit) {
    auto& kept = statements_[sql];
    if (kept == nullptr) kept = prepare(std::string(sql).c_str());
    if (kept == nullptr) return last_error();
    // A statement that is not reset holds a lock.
    const std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_reset)> statement(kept.get(),
                                                                            sqlite3_reset);
    int index = 0;
    for (const Argument& argument : arguments) {
        if (bind(statement.get(), ++index, argument) != SQLITE_OK) return last_error();
    }
    int status = sqlite3_step(statement.get());
    for (; status == SQLITE_ROW; status = sqlite3_step(statement.get())) {
        visit(SqlRow(statement.get()));
    }
    return status == SQLITE_DONE ? Result<void>() : last_error();
}

Result<void> Database::run(std::string_view sql, std::initializer_list<Argument> arguments) {
    return query(sql, arguments, [](const SqlRow&) {});
}

Result<std::uint64_t> Database::number(std::string_view sql,
                                       std::initializer_list<Argument> arguments) {
    std::uint64_t found = 0;
    STELE_TRY(query(sql, arguments, [&](const SqlRow& row) { found = row.number(0); }));
    return found;
}

Result<void> Database::script(const std::string& sql) {
    return sqlite3_exec(connection_.get(), sql.c_str(), nullptr, nullptr, nullptr) == SQLITE_OK
               ? Result<void>()
               : last_error();
}

std::filesystem::path Database::file_name() const {
    return reinterpret_cast<const char8_t*>(sqlite3_db_filename(connection_.get(), "main"));
}

bool Database::in_transaction() const { return sqlite3_get_autocommit(connection_.get()) == 0; }

bool Database::is_read_only() const { return sqlite3_db_readonly(connection_.get(), "main") == 1; }

void Database::roll_back() {
    if (in_transaction()) (void)run("ROLLBACK");
}

Result<void> Database::begin_reading() {
    // A copy, since it may replace itself.
    if (const auto prepare_to_read = before_reading) STELE_TRY(prepare_to_read(*this));
    return run("BEGIN");
}

Result<void> Database::writing(FunctionRef<Result<void>()> work) {
    STELE_TRY(run("BEGIN IMMEDIATE"));
    const std::unique_ptr<Database, RollBack> transaction(this);
    STELE_TRY(work());
    return run("COMMIT");
}

int Database::rows_changed() const { return sqlite3_total_changes(connection_.get()); }

void Database::take_over_log() {
    if (!log_pages_) log_pages_ = std::make_unique<int>();
    const auto note = [](void* noted, sqlite3*, const char*, int pages) {
        *static_cast<int*>(noted) = pages;
        return SQLITE_OK;
    };
    sqlite3_wal_hook(connection_.get(), note, log_pages_.get());
}

void Database::copy_log_in() {
    int pages = 0;
    int copied = 0;
    const int status = sqlite3_wal_checkpoint_v2(connection_.get(), "main",
                                                 SQLITE_CHECKPOINT_PASSIVE, &pages, &copied);
    if (status == SQLITE_OK && copied == pages && log_pages_) *log_pages_ = 0;
}

void Database::allow_wal_checkpoint() {
    sqlite3_db_config(connection_.get(), SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
}

Result<void> Database::leave_wal() {
    // A reader in mid-move holds the first up, and one that is only open the second.
    Result<void> left = script("PRAGMA wal_checkpoint(TRUNCATE)");
    set_patience({});
    if (left) left = script("PRAGMA journal_mode = DELETE");
    const int status = sqlite3_errcode(connection_.get());
    set_patience(usual_patience);
    return status == SQLITE_BUSY || status == SQLITE_READONLY ? Result<void>() : left;
}

} // namespace stele::detail
