#include "journal/file/session_row.hpp"

#include "snapshot/pages/hash.hpp"

#include <array>

namespace stele::detail {
namespace {

using Words = std::array<std::uint64_t, 6>;

/// The roots of all tables come first in a journal. Other programs may have added some.
constexpr std::uint64_t last_root_page = 64;

Words words_of(const SessionRow& row) {
    Words words{row.id.token, row.id.number, row.parent.token, row.parent.number, row.flags};
    words.back() = hash_words(std::span(words).first(words.size() - 1));
    return words;
}

std::optional<SessionRow> row_at_end_of(ByteView bytes) {
    if (bytes.size() < sizeof(Words)) return std::nullopt;
    const auto words = load_as<Words>(bytes.last(sizeof(Words)).data());
    const SessionRow row{{words[0], words[1]}, {words[2], words[3]}, words[4]};
    return words_of(row) == words ? std::optional(row) : std::nullopt;
}

} // namespace

Result<std::uint64_t> random_token(Database& database) {
    return database.number("SELECT random()");
}

Result<std::optional<SessionRow>> read_session_row(Database& database) {
    std::optional<SessionRow> found;
    STELE_TRY(database.query("SELECT data FROM session WHERE id = 1", {},
                             [&](const SqlRow& row) { found = row_at_end_of(row.bytes(0)); }));
    return found;
}

Result<void> write_session_row(Database& database, const SessionRow& row) {
    const Words words = words_of(row);
    return database.run("REPLACE INTO session (id, data) VALUES (1, ?)",
                        {ByteView(std::as_bytes(std::span(words)))});
}

std::optional<SessionRow> session_row_in(ByteView page, std::uint64_t page_number) {
    if (page_number <= extent_page || page_number > last_root_page) return std::nullopt;
    const ByteView record = record_in(page, 1);
    // Its header has its own size and two types.
    return record.size() == 3 + sizeof(Words) ? row_at_end_of(record) : std::nullopt;
}

Result<std::optional<SessionRow>> raw_session_row(Database& database, std::size_t page_size) {
    std::optional<SessionRow> found;
    for (std::uint64_t number = extent_page + 1; !found && number <= last_root_page; ++number) {
        STELE_LET(const Bytes page, read_page(database, page_size, number));
        if (page.empty()) break;
        found = session_row_in(page, number);
    }
    return found;
}

} // namespace stele::detail
