#include "fuzz/journal_rows.hpp"

#include "fuzz/repair.hpp"

#include <utility>

namespace fuzz {
namespace {

std::string leb128(std::uint64_t number) {
    std::string bytes;
    for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
    return bytes + static_cast<char>(number);
}

std::size_t take_leb128(std::string_view& bytes) {
    std::size_t number = 0;
    for (unsigned shift = 0;; shift += 7) {
        const auto byte = static_cast<unsigned char>(bytes[0]);
        bytes.remove_prefix(1);
        number |= std::size_t{byte & 0x7FU} << shift;
        if (byte < 0x80) return number;
    }
}

std::string_view take_bytes(std::string_view& bytes, std::size_t size) {
    return std::exchange(bytes, bytes.substr(size)).substr(0, size);
}

std::uint64_t checksum_of_words(std::initializer_list<std::uint64_t> words,
                                std::uint64_t seed = 0) {
    std::string bytes;
    for (const std::uint64_t word : words) bytes += bytes_of(word);
    return checksum(bytes, seed);
}

} // namespace

JournalRows::JournalRows(const std::filesystem::path& path, std::string_view input)
    : database_(path) {
    const std::vector<std::string_view> pieces = pieces_of(input);
    auto next = number_at<std::uint64_t>(pieces[0], 0);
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
            ticks_[next] = {next - number_at<std::uint8_t>(body, 0),
                            number_at<std::uint8_t>(body, 1), number_at<std::uint64_t>(body, 2),
                            std::string(body.substr(10))};
            ++next;
        } else if (piece[0] == 'G') {
            next += number_at<std::uint8_t>(body, 0);
        } else if (!ticks_.empty()) {
            add_to_last_tick(piece[0], body);
        }
    }
    for (const auto& [tick, row] : ticks_) {
        set_hash(tick, row.hash);
        if (!row.checkpoints.empty()) write_checkpoints(tick, row.checkpoints);
    }
    if (!ticks_.empty()) write_extent();
    database_.run("COMMIT");
}

void JournalRows::add_to_last_tick(char kind, std::string_view body) {
    auto& [tick, row] = *ticks_.rbegin();
    std::string& data = row.checkpoints.empty() ? row.data : row.checkpoints.back().data;
    if (kind == 'B') {
        const Block block = block_of(body);
        data += leb128(block.raw_size) + leb128(block.stored.size()) + block.stored;
    } else if (kind == 'D') {
        data += body;
    } else if (kind == 'C' && body.size() >= 8) {
        row.checkpoints.push_back({std::string(body.substr(8)), std::string(body.substr(0, 8))});
    } else if (kind == 'M') {
        marks_ += checksum(body, tick);
        database_.run("INSERT INTO marks VALUES (NULL, ?, CAST(? AS TEXT), ?)",
                      {tick, body, checksum(body, tick)});
    }
}

void JournalRows::write_checkpoints(std::uint64_t tick,
                                    const std::vector<Checkpoint>& checkpoints) {
    std::string list;
    std::string data;
    for (const Checkpoint& one : checkpoints) {
        list += leb128(one.label.size()) + one.label + one.hash + leb128(one.data.size());
        data += one.data;
    }
    database_.run("INSERT INTO checkpoints VALUES (?, ?, ?, ?, ?)",
                  {tick, list, checksum(data),
                   checksum_of_words({tick, checksum(list), data.size(), checksum(data)}), data});
}

void JournalRows::write_extent() {
    const std::uint64_t first = ticks_.begin()->first;
    std::uint64_t start = first;
    std::uint64_t end = first;
    std::string gaps;
    for (const auto& entry : ticks_) {
        if (entry.first != end) {
            gaps += leb128(end - start) + leb128(entry.first - end);
            start = entry.first;
        }
        end = entry.first + 1;
    }
    const std::uint64_t seed = checksum(gaps, marks_);
    database_.run("INSERT INTO extent VALUES (1, ?, ?, ?, ?, ?)",
                  {first, end, checksum_of_words({first, end}, seed), gaps, marks_});
}

void JournalRows::set_hash(std::uint64_t tick, std::uint64_t hash) {
    const TickRow& row = ticks_.at(tick);
    const std::uint64_t of_data = checksum(row.data);
    const std::uint64_t checkpoints = row.checkpoints.empty() ? 0 : 1;
    const std::uint64_t of_row = checksum_of_words(
        {tick, row.keyframe, row.header, hash, checksum(row.inputs), row.data.size(), of_data},
        checkpoints);
    database_.run(
        "REPLACE INTO ticks VALUES (?, ?, ?, ?, CAST(? AS TEXT), ?, ?, ?, ?)",
        {tick, row.keyframe, row.header, hash, row.inputs, checkpoints, of_data, of_row, row.data});
}

std::string rows_of(const std::filesystem::path& path) {
    Sqlite database(path);
    std::string input = bytes_of<std::uint64_t>(0);
    const auto add = [&](const std::string& piece) { input += std::string(separator) + piece; };
    const auto add_blocks = [&](std::string_view data) {
        while (!data.empty()) {
            take_leb128(data);
            take_leb128(data);
            add('B' + take_frame(data));
        }
    };
    for (const Sqlite::Row& row : database.run("SELECT data FROM headers ORDER BY id")) {
        add('H' + row[0]);
    }
    std::uint64_t next = 0;
    for (const Sqlite::Row& row :
         database.run("SELECT char(tick - keyframe, header), inputs, ticks.data, hash, tick, "
                      "coalesce(list, ''), coalesce(checkpoints.data, '') FROM ticks "
                      "LEFT JOIN checkpoints USING (tick) ORDER BY tick")) {
        const std::uint64_t tick = std::stoull(row[4]);
        if (tick != next) add(std::string{'G', static_cast<char>(tick - next)});
        next = tick + 1;
        add('T' + row[0] + bytes_of<std::int64_t>(std::stoll(row[3])) + row[1]);
        add_blocks(row[2]);
        for (std::string_view list = row[5], worlds = row[6]; !list.empty();) {
            const std::string label(take_bytes(list, take_leb128(list)));
            add('C' + std::string(take_bytes(list, 8)) + label);
            add_blocks(take_bytes(worlds, take_leb128(list)));
        }
        for (const Sqlite::Row& mark :
             database.run("SELECT name FROM marks WHERE tick = ?", {tick})) {
            add('M' + mark[0]);
        }
    }
    return input;
}

} // namespace fuzz
