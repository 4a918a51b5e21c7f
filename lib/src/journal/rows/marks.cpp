#include "journal/rows/tables.hpp"

#include "base/text.hpp"
#include "schema/suggest.hpp"
#include "snapshot/pages/hash.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

constexpr std::size_t longest_mark = 1000;

} // namespace

std::uint64_t mark_checksum(std::string_view name, Tick tick) {
    return hash_bytes(bytes_of(name), tick);
}

Result<void> check_mark_name(std::string_view name) {
    if (!is_valid_name(name) || name.size() > longest_mark) {
        return invalid(quote(name), " cannot be a mark: a name is 1 to ", longest_mark,
                       " bytes of UTF-8, without control characters");
    }
    if (name.find_first_not_of("0123456789") == std::string_view::npos) {
        return invalid(quote(name), " cannot be a mark: it would be taken for a tick's number");
    }
    return {};
}

Result<void> salvage_marks(Database& database, const Extent& extent, std::vector<TickMark>& marks) {
    marks.clear();
    std::uint64_t sum = 0;
    bool sound = true;
    const Result<void> read = database.query(
        "SELECT name, tick, checksum FROM marks ORDER BY id", {}, [&](const SqlRow& row) {
            TickMark mark{std::string(text_of(row.bytes(0))), row.number(1)};
            sum += row.number(2);
            if (mark_checksum(mark.name, mark.tick) == row.number(2) && extent.holds(mark.tick) &&
                check_mark_name(mark.name)) {
                marks.push_back(std::move(mark));
            } else {
                sound = false;
            }
        });
    std::ranges::stable_sort(marks, {}, &TickMark::tick);
    STELE_TRY(read);
    if (!sound || sum != extent.marks) return damaged("its marks fail their checksum");
    return {};
}

Result<std::vector<TickMark>> read_marks(Database& database, const Extent& extent) {
    std::vector<TickMark> marks;
    STELE_TRY(salvage_marks(database, extent, marks));
    return marks;
}

Result<Tick> find_mark(std::span<const TickMark> marks, std::string_view name) {
    const auto found = std::ranges::find(marks.rbegin(), marks.rend(), name, &TickMark::name);
    if (found != marks.rend()) return found->tick;
    return Error(ErrorCode::not_found,
                 cat("there is no mark ", quote(name), suggest(name, marks, &TickMark::name)));
}

Result<bool> has_mark(Database& database, const TickMark& mark) {
    STELE_LET(
        const std::uint64_t found,
        database.number("SELECT 1 FROM (SELECT tick, name FROM marks ORDER BY id DESC LIMIT 100) "
                        "WHERE tick = ? AND name = ?",
                        {mark.tick, mark.name}));
    return found != 0;
}

Result<void> add_mark(Database& database, Extent& extent, const TickMark& mark) {
    extent.marks += mark_checksum(mark.name, mark.tick);
    return database.run("INSERT INTO marks (tick, name, checksum) VALUES (?, ?, ?)",
                        {mark.tick, mark.name, mark_checksum(mark.name, mark.tick)});
}

Result<void> drop_marks(Database& database, Extent& extent) {
    const TickRange kept = extent.span();
    STELE_TRY(database.query("SELECT checksum FROM marks WHERE tick < ? OR tick >= ?",
                             {kept.first, kept.end},
                             [&](const SqlRow& row) { extent.marks -= row.number(0); }));
    return database.run("DELETE FROM marks WHERE tick < ? OR tick >= ?", {kept.first, kept.end});
}

} // namespace stele::detail
