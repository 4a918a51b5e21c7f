// The little of SQLite that a journal uses, with results in place of codes.
#pragma once

#include "types/support.hpp"

#include <stele/detail/function_ref.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <variant>

struct sqlite3;
struct sqlite3_stmt;

namespace stele::detail {

/// A row of a query's result, valid during the visit.
class SqlRow {
  public:
    explicit SqlRow(sqlite3_stmt* statement) : statement_(statement) {}
    [[nodiscard]] std::uint64_t number(int column) const;
    [[nodiscard]] ByteView bytes(int column) const;

  private:
    sqlite3_stmt* statement_;
};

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
        /// An empty database in memory; the path is ignored.
        scratch,
    };

    /// With the precautions that a stranger's file needs. It reads nothing yet.
    static Result<Database> open(const std::filesystem::path& path, Access access);

    /// The first bytes of the file. Opening it ourselves for that would be dangerous: closing any
    /// descriptor of a file drops all of the process's POSIX locks on it.
    Result<Bytes> first_bytes(std::size_t size);
    /// Whether the last call failed because a write that was cut off has to be undone first.
    [[nodiscard]] bool needs_recovery() const;
    /// Whether the last call failed for want of a file that could not be made beside the database.
    [[nodiscard]] bool needs_writable_folder() const;

    /// One statement, which is kept prepared. `sql` must outlive the database.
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
    /// Does nothing outside a transaction, which SQLite may have ended itself after an error.
    void roll_back();
    /// Folds the write-ahead log into the file, unless another connection still needs it.
    Result<void> leave_wal();

  private:
    struct Close {
        void operator()(sqlite3* connection) const;
        void operator()(sqlite3_stmt* statement) const;
    };
    [[nodiscard]] Error last_error() const;

    std::unique_ptr<sqlite3, Close> connection_;
    std::map<std::string_view, std::unique_ptr<sqlite3_stmt, Close>> statements_;
};

} // namespace stele::detail
