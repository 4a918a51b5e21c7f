// The little of SQLite that a journal uses, with results in place of codes.
#pragma once

#include "base/support.hpp"

#include <stele/detail/function_ref.hpp>

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace stele::detail {

struct FinalizeStatement {
    void operator()(sqlite3_stmt* statement) const;
};
using Statement = std::unique_ptr<sqlite3_stmt, FinalizeStatement>;

/// A row of a query's result, valid during the visit.
class SqlRow {
  public:
    explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}
    [[nodiscard]] std::uint64_t number(int column) const;
    [[nodiscard]] ByteView bytes(int column) const;

  private:
    sqlite3_stmt* statement_;
};

struct KnownGaps;

class Database {
  public:
    /// A number is stored as the signed integer with its bits.
    using Argument = std::variant<std::uint64_t, std::string_view, ByteView>;

    enum class Access : std::uint8_t {
        read,
        /// With no locks and no files beside it: only for a file that nobody can be writing.
        read_immutable,
        /// Makes the file if it is missing.
        write,
        /// An empty one that goes when it is closed; the path is ignored.
        scratch,
        /// The same, but it never spills into a file, and is for one thread.
        memory,
    };

    /// How long it waits for another connection's lock, unless it is told otherwise.
    static constexpr std::chrono::milliseconds usual_patience{5000};

    /// An error if the path is too long for SQLite, or for the files that it makes beside it.
    static Result<void> check_path(const std::filesystem::path& path);
    /// With the precautions that a stranger's file needs. It reads nothing yet.
    static Result<Database> open(const std::filesystem::path& path, Access access);

    /// Bytes of the file, all of which it must have. Opening it ourselves for that would be
    /// dangerous: closing any descriptor of a file drops all of the process's POSIX locks on it.
    Result<Bytes> file_bytes(std::uint64_t offset, std::size_t size);
    Result<std::uint64_t> file_size();
    /// Whether the file has been deleted or renamed since it was opened.
    [[nodiscard]] bool has_moved() const;
    /// Whether a connection is in the middle of a write that does not go through a log.
    Result<bool> is_being_written();
    /// Whether it is in WAL mode. It reads the file to find out.
    Result<bool> uses_log();
    /// In WAL mode and between transactions: whether no other connection is in that mode or
    /// reading.
    [[nodiscard]] bool is_alone();
    /// Makes the connection keep each lock until it closes, and keep the index of a write-ahead log
    /// in its own memory. It has to come before the first read.
    Result<void> make_exclusive();
    [[nodiscard]] bool is_exclusive() const { return exclusive_; }
    void set_patience(std::chrono::milliseconds wait);
    /// Whether the last call failed because a write that was cut off has to be undone first.
    [[nodiscard]] bool needs_recovery() const;
    /// Whether the last call failed for want of a file that could not be made beside the database.
    [[nodiscard]] bool needs_writable_folder() const;

    /// One statement, which is kept prepared. `sql` must outlive the database, and `visit` must not
    /// run the same one.
    Result<void> query(std::string_view sql, std::initializer_list<Argument> arguments,
                       FunctionRef<void(const SqlRow&)> visit);
    Result<void> run(std::string_view sql, std::initializer_list<Argument> arguments = {});
    /// The first column of the last row, or 0.
    Result<std::uint64_t> number(std::string_view sql,
                                 std::initializer_list<Argument> arguments = {});
    /// Any number of statements.
    Result<void> script(const std::string& sql);

    /// Absolute, so it holds when the working folder changes.
    [[nodiscard]] std::filesystem::path file_name() const;
    [[nodiscard]] bool in_transaction() const;
    [[nodiscard]] bool is_read_only() const;
    /// Does nothing outside a transaction, which SQLite may have ended itself after an error.
    void roll_back();
    /// Calls `work` in a transaction, so that all it reads is of one moment.
    template <class Work> auto reading(const Work& work) -> decltype(work()) {
        if (in_transaction()) return work();
        STELE_TRY(begin_reading());
        const std::unique_ptr<Database, RollBack> transaction(this);
        return work();
    }
    /// Calls `work` in a transaction of its own, which is committed if it succeeds.
    Result<void> writing(FunctionRef<Result<void>()> work);

    /// It grows with each row that is inserted, changed or deleted, and wraps around.
    [[nodiscard]] int rows_changed() const;

    /// From now on only `copy_log_in` and `leave_wal` copy the write-ahead log into the file.
    void take_over_log();
    /// How many pages the log had after the last commit, or 0 if they have all been copied.
    [[nodiscard]] int log_pages() const { return log_pages_ ? *log_pages_ : 0; }
    /// As much of it as it can without waiting for readers. What fails is left for the next time.
    void copy_log_in();
    /// Whether closing may fold in the write-ahead log. At first it may not.
    void allow_wal_checkpoint();
    /// Folds the write-ahead log into the file, and removes it unless another connection is open.
    Result<void> leave_wal();

    /// Null if it fails, or if `sql` has no statement. `rest` gets what follows the first.
    Statement prepare(const char* sql, const char** rest = nullptr);
    /// For what this class does not wrap.
    [[nodiscard]] sqlite3* connection() const { return connection_.get(); }
    [[nodiscard]] Error last_error() const;

    /// What `read_extent` keeps from one call to the next.
    std::shared_ptr<KnownGaps> known_gaps;
    /// If set, `reading` calls it before each transaction. It may replace the whole database.
    std::function<Result<void>(Database&)> before_reading;

  private:
    Result<void> begin_reading();

    struct Close {
        void operator()(sqlite3* connection) const;
    };
    struct RollBack {
        void operator()(Database* database) const { database->roll_back(); }
    };

    // These two come before the connection, so that they go after it.
    std::unique_ptr<int> log_pages_;
    std::shared_ptr<const void> hold_;
    std::unique_ptr<sqlite3, Close> connection_;
    std::map<std::string_view, Statement> statements_;
    bool exclusive_ = false;
};

} // namespace stele::detail
