#include "journal/file/versions.hpp"

#include "format/signatures.hpp"
#include "journal/file/migrations.hpp"
#include "journal/file/session_row.hpp"
#include "journal/rows/pieces.hpp"

#include <algorithm>
#include <set>

namespace stele::detail {
namespace {

/// Without white space, which `ALTER TABLE` may place as it likes.
Result<std::set<std::string>> tables_of(Database& database) {
    std::set<std::string> tables;
    STELE_TRY(database.query("SELECT sql FROM sqlite_master WHERE type = 'table'", {},
                             [&](const SqlRow& row) {
                                 std::string sql(text_of(row.bytes(0)));
                                 std::erase_if(sql, [](char c) { return c == ' ' || c == '\n'; });
                                 tables.insert(std::move(sql));
                             }));
    return tables;
}

Result<void> apply_migrations(Database& database, std::size_t from, std::size_t to) {
    std::string sql;
    for (const std::string_view step : migrations().subspan(from, to - from)) sql += step;
    return database.script(cat(sql, "PRAGMA user_version = ", to));
}

/// Our tables must be just as the migrations make them. Others may be there too.
Result<void> check_tables(Database& database, std::size_t version) {
    STELE_LET(Database model, Database::open({}, Database::Access::scratch));
    STELE_TRY(model.writing([&] { return apply_migrations(model, 0, version); }));
    STELE_LET(const auto expected, tables_of(model));
    STELE_LET(const auto found, tables_of(database));
    if (!std::ranges::includes(found, expected)) {
        return damaged("its tables are not those of a journal");
    }
    return {};
}

Result<void> fill_empty_file(Database& database) {
    STELE_TRY(database.script(cat("PRAGMA page_size = ", journal_page_size,
                                  "; BEGIN; PRAGMA auto_vacuum = INCREMENTAL; "
                                  "PRAGMA application_id = ",
                                  big_endian(bytes_of(journal_signature)))));
    STELE_TRY(apply_migrations(database, 0, migrations().size()));
    STELE_LET(const std::uint64_t token, random_token(database));
    STELE_TRY(write_session_row(database, {{token, 0}, {}}));
    return database.run("COMMIT");
}

} // namespace

Result<std::size_t> checked_version(Database& database) {
    STELE_LET(const std::uint64_t version, database.number("PRAGMA user_version"));
    if (version > migrations().size()) return newer_format(version, migrations().size());
    // Asked only now, because undoing a first write that was cut off leaves the file empty.
    STELE_LET(const std::uint64_t pages, database.number("PRAGMA page_count"));
    if (pages != 0 && version == 0) return damaged("there is no format version 0");
    if (pages != 0) STELE_TRY(check_tables(database, static_cast<std::size_t>(version)));
    return static_cast<std::size_t>(version);
}

Result<void> create_tables(Database& database) {
    Result<void> made = fill_empty_file(database);
    database.roll_back();
    return made;
}

Result<void> migrate_tables(Database& database) {
    STELE_LET(const std::uint64_t from, database.number("PRAGMA user_version"));
    if (from > migrations().size()) return newer_format(from, migrations().size());
    Result<void> done =
        apply_migrations(database, static_cast<std::size_t>(from), migrations().size());
    if (done || from == migrations().size()) return done;
    return done.error().within(cat("cannot migrate it from version ", from));
}

} // namespace stele::detail
