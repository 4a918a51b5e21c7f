#include "fuzz/sqlite.hpp"

#include <sqlite3.h>

namespace fuzz {

Sqlite::Sqlite(const std::filesystem::path& path) : connection_(nullptr, sqlite3_close) {
    sqlite3* opened = nullptr;
    sqlite3_open(path.c_str(), &opened);
    connection_.reset(opened);
    run("PRAGMA synchronous = OFF");
    run("PRAGMA journal_mode = MEMORY");
}

std::vector<Sqlite::Row> Sqlite::run(const char* sql, std::initializer_list<Argument> arguments) {
    sqlite3_stmt* statement = nullptr;
    sqlite3_prepare_v2(connection_.get(), sql, -1, &statement, nullptr);
    int index = 0;
    for (const Argument& argument : arguments) {
        if (const auto* bytes = std::get_if<std::string_view>(&argument)) {
            sqlite3_bind_blob64(statement, ++index, bytes->empty() ? "" : bytes->data(),
                                bytes->size(), SQLITE_STATIC);
        } else {
            sqlite3_bind_int64(statement, ++index,
                               static_cast<sqlite3_int64>(std::get<std::uint64_t>(argument)));
        }
    }
    std::vector<Row> rows;
    while (sqlite3_step(statement) == SQLITE_ROW) {
        Row& row = rows.emplace_back();
        for (int column = 0; column < sqlite3_column_count(statement); ++column) {
            const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement, column));
            row.emplace_back(bytes, bytes + sqlite3_column_bytes(statement, column));
        }
    }
    if (statement == nullptr || sqlite3_finalize(statement) != SQLITE_OK) {
        throw std::runtime_error(std::string(sql) + ": " + sqlite3_errmsg(connection_.get()));
    }
    return rows;
}

} // namespace fuzz
