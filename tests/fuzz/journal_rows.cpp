#include "fuzz/journal_rows.hpp"

#include "fuzz/repair.hpp"

namespace fuzz {
namespace {

std::string leb128(std::uint64_t number) {
    std::string bytes;
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    return bytes + static_cast<char>(number);
}

void skip_leb128(std::string_view& bytes) {
    while ((bytes[0] & 0x80) != 0) bytes.remove_prefix(1);
    bytes.remove_prefix(1);
}

std::uint64_t checksum_of_words(std::initializer_list<std::uint64_t> words) {
    std::string bytes;
    for (const std::uint64_t word : words) bytes += bytes_of(word);
    return checksum(bytes);
}

} // namespace

JournalRows::JournalRows(const std::filesystem::path& path, std::string_view input)
    : database_(path) {
    const std::vector<std::string_view> pieces = pieces_of(input);
    const auto first = number_at<std::uint64_t>(pieces[0], 0);
    std::uint64_t end = first;
    std::uint64_t headers = 0;
    database_.run("BEGIN");
    for (const std::string_view piece : std::span(pieces).subspan(1)) {
        if (piece.empty()) continue;
        const std::string_view body = piece.substr(1);
        if (piece[0] == 'H') {
            ++headers;
            database_.run("INSERT INTO headers VALUES (?, ?, ?)",
                          {headers, checksum(body, headers), body});
        } else if (piece[0] == 'T' && body.size() >= 10) {
            ticks_[end] = {end - number_at<std::uint8_t>(body, 0), number_at<std::uint8_t>(body, 1),
                           number_at<std::uint64_t>(body, 2), std::string(body.substr(10))};
            ++end;
        } else if (piece[0] == 'B' && end != first) {
            const Block block = block_of(body);
            ticks_[end - 1].data +=
                leb128(block.raw_size) + leb128(block.stored.size()) + block.stored;
        } else if (piece[0] == 'D' && end != first) {
            ticks_[end - 1].data += body;
        }
    }
    for (const auto& [tick, row] : ticks_) set_hash(tick, row.hash);
    if (end != first) {
        database_.run("INSERT INTO extent VALUES (1, ?, ?, ?)",
                      {first, end, checksum_of_words({first, end})});
    }
    database_.run("COMMIT");
}

void JournalRows::set_hash(std::uint64_t tick, std::uint64_t hash) {
    const TickRow& row = ticks_.at(tick);
    const std::uint64_t of_data = checksum(row.data);
    const std::uint64_t of_row = checksum_of_words(
        {tick, row.keyframe, row.header, hash, checksum(row.inputs), row.data.size(), of_data});
    database_.run("REPLACE INTO ticks VALUES (?, ?, ?, ?, CAST(? AS TEXT), ?, ?, ?)",
                  {tick, row.keyframe, row.header, hash, row.inputs, of_data, of_row, row.data});
}

std::string rows_of(const std::filesystem::path& path) {
    Sqlite database(path);
    std::string input = bytes_of<std::uint64_t>(0);
    const auto add = [&](const std::string& piece) { input += std::string(separator) + piece; };
    for (const Sqlite::Row& row : database.run("SELECT data FROM headers ORDER BY id")) {
        add('H' + row[0]);
    }
    for (const Sqlite::Row& row : database.run(
             "SELECT char(tick - keyframe, header), inputs, data, hash FROM ticks ORDER BY tick")) {
        add('T' + row[0] + bytes_of<std::int64_t>(std::stoll(row[3])) + row[1]);
        for (std::string_view data = row[2]; !data.empty();) {
            skip_leb128(data);
            skip_leb128(data);
            add('B' + take_frame(data));
        }
    }
    return input;
}

} // namespace fuzz
