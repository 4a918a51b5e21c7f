#include "journal/rows/tables.hpp"

#include <stele/text.hpp>

namespace stele::detail {
namespace {

Result<std::string> integrity_verdict(Database& database) {
    std::string verdict;
    STELE_TRY(database.query("PRAGMA integrity_check(1)", {},
                             [&](const SqlRow& row) { verdict = text_of(row.bytes(0)); }));
    return verdict;
}

Result<void> check_header_rows(Database& database) {
    Result<void> checked;
    STELE_TRY(database.query("SELECT header FROM ticks UNION SELECT id FROM headers", {},
                             [&](const SqlRow& row) {
                                 if (!checked) return;
                                 checked = with_header_data(database, row.number(0), use_nothing);
                             }));
    if (!failed_with(checked, ErrorCode::damaged)) return checked;
    return damaged("a row with a schema is missing or fails its checksum");
}

Result<void> check_no_stray_rows(Database& database, const Extent& extent) {
    std::uint64_t strays = 0;
    STELE_TRY(database.query("SELECT tick FROM ticks UNION ALL SELECT tick FROM checkpoints", {},
                             [&](const SqlRow& row) {
                                 if (!extent.holds(row.number(0))) ++strays;
                             }));
    if (strays != 0) return damaged(strays, " of its rows lie outside the range that it claims");
    return {};
}

Result<void> check_no_stray_pieces(Database& database) {
    STELE_LET(const std::uint64_t version, database.number("PRAGMA user_version"));
    if (version < 2) return {};
    STELE_LET(const std::uint64_t all, database.number("SELECT count(*) FROM pieces"));
    Result<std::uint64_t> used = std::uint64_t{0};
    STELE_TRY(database.query("SELECT tick, inputs FROM ticks UNION ALL "
                             "SELECT tick, data FROM ticks WHERE length(data) < 600 UNION ALL "
                             "SELECT tick, data FROM checkpoints WHERE length(data) < 600",
                             {}, [&](const SqlRow& row) {
                                 if (!used) return;
                                 const Result<std::uint64_t> own =
                                     count_pieces(database, row.number(0), row.bytes(1));
                                 used = own ? Result<std::uint64_t>(*used + *own) : own;
                             }));
    STELE_TRY(used);
    if (*used < all) return damaged(all - *used, " of its pieces belong to no tick");
    return {};
}

} // namespace

// SQLite words a read that failed as a finding. So one counts only if it is found again, on a disk
// that still answers.
Result<void> check_pages(Database& database) {
    Result<std::string> verdict = integrity_verdict(database);
    if (verdict && *verdict != "ok") verdict = integrity_verdict(database);
    STELE_TRY(verdict);
    if (*verdict == "ok") return {};
    if (!database.file_name().empty()) STELE_TRY(database.file_bytes(0, 1));
    return damaged("SQLite finds: ", printable(*verdict));
}

Result<void> check_loose_rows(Database& database, const Extent& extent) {
    STELE_TRY(check_header_rows(database));
    STELE_TRY(check_no_stray_rows(database, extent));
    return check_no_stray_pieces(database);
}

Result<void> check_database(Database& database, const Extent& extent) {
    STELE_TRY(check_pages(database));
    return check_loose_rows(database, extent);
}

} // namespace stele::detail
