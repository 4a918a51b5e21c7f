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

    /// With the precautions that a stranger's file needs.
    static Result<Database> open(const std::filesystem::path& path, bool read_only);

    /// One statement, which is kept prepared. `sql` must outlive the database.
    Result<void> query(std::string_view sql, std::initializer_list<Argument> arguments,
                       FunctionRef<void(const SqlRow&)> visit);
    Result<void> run(std::string_view sql, std::initializer_list<Argument> arguments = {});
    /// The first column of the last row, or 0.
    Result<std::uint64_t> number(std::string_view sql,
                                 std::initializer_list<Argument> arguments = {});
    /// Any number of statements.
    Result<void> script(const std::string& sql);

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
