#include "fuzz/journal_rows.hpp"

#include "fuzz/delta_pieces.hpp"
#include "fuzz/repair.hpp"

namespace fuzz {
namespace {

std::string joined(Sqlite& database, std::string_view column) {
    if (!column.starts_with('\0')) return std::string(column);
    column.remove_prefix(1);
    const std::uint64_t first = take_leb128(column);
    const std::uint64_t end = first + take_leb128(column);
    const std::uint64_t size = take_leb128(column);
    std::string value;
    for (const Sqlite::Row& row :
         database.run("SELECT data FROM pieces WHERE id >= ? AND id < ?", {first, end})) {
        value += row[0];
    }
    return value.substr(0, size).append(column);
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
    version_1_ = number_at<std::uint8_t>(pieces[0], 8) == 1;
    for (const char* sql : {"DROP TABLE pieces", "DROP TABLE gaps", "DROP TABLE session",
                            "PRAGMA user_version = 1"}) {
        if (version_1_) database_.run(sql);
    }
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
        write_tick(tick, row);
        if (!row.checkpoints.empty()) write_checkpoints(tick, row.checkpoints);
    }
    if (!ticks_.empty()) write_extent();
    database_.run("COMMIT");
}

void JournalRows::add_to_last_tick(char kind, std::string_view body) {
    auto& [tick, row] = *ticks_.rbegin();
    std::string& data = row.checkpoints.empty() ? row.data : row.checkpoints.back().data;
    add_to_delta(data, kind, body);
    if (kind == 'C' && body.size() >= 8) {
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
                   checksum_of_words({tick, checksum(list), data.size(), checksum(data)}),
                   column_for(tick, data)});
}

void JournalRows::write_extent() {
    const std::uint64_t first = ticks_.begin()->first;
    std::uint64_t start = first;
    std::uint64_t end = first;
    std::string gaps;
    std::uint64_t sum = 0;
    for (const auto& entry : ticks_) {
        if (entry.first != end) {
            gaps += leb128(end - start) + leb128(entry.first - end);
            sum += checksum_of_words({end, entry.first});
            if (!version_1_) database_.run("REPLACE INTO gaps VALUES (?, ?)", {end, entry.first});
            start = entry.first;
        }
        end = entry.first + 1;
    }
    if (!version_1_ && !gaps.empty()) gaps = '\0' + bytes_of(sum);
    const std::uint64_t seed = checksum(gaps, marks_);
    database_.run("INSERT INTO extent VALUES (1, ?, ?, ?, ?, ?)",
                  {first, end, checksum_of_words({first, end}, seed), gaps, marks_});
}

std::string JournalRows::column_for(std::uint64_t tick, const std::string& value) {
    constexpr std::size_t size = 40;
    const std::size_t count = value.size() / size;
    if (version_1_ || count == 0) return value;
    const std::string stub = '\0' + leb128(pieces_ + 1) + leb128(count) + leb128(count * size);
    for (std::size_t i = 0; i < count; ++i) {
        database_.run("INSERT INTO pieces VALUES (?, ?, ?)",
                      {++pieces_, tick, std::string_view(value).substr(i * size, size)});
    }
    return stub + value.substr(count * size);
}

void JournalRows::write_tick(std::uint64_t tick, const TickRow& row) {
    database_.run("INSERT INTO ticks VALUES (?, ?, ?, 0, ?, ?, ?, 0, ?)",
                  {tick, row.keyframe, row.header, column_for(tick, row.inputs),
                   std::uint64_t{!row.checkpoints.empty()}, checksum(row.data),
                   column_for(tick, row.data)});
    set_hash(tick, row.hash);
}

void JournalRows::set_hash(std::uint64_t tick, std::uint64_t hash) {
    const TickRow& row = ticks_.at(tick);
    const std::uint64_t of_row =
        checksum_of_words({tick, row.keyframe, row.header, hash, checksum(row.inputs),
                           row.data.size(), checksum(row.data)},
                          row.checkpoints.empty() ? 0 : 1);
    database_.run("UPDATE ticks SET hash = ?, checksum = ? WHERE tick = ?", {hash, of_row, tick});
}

std::string rows_of(const std::filesystem::path& path) {
    Sqlite database(path);
    std::uint64_t next =
        std::stoull(database.run("SELECT coalesce(min(tick), 0) FROM ticks")[0][0]);
    std::string input =
        bytes_of(next) + static_cast<char>(std::stoi(database.run("PRAGMA user_version")[0][0]));
    const auto add = [&](const std::string& piece) { input += std::string(separator) + piece; };
    for (const Sqlite::Row& row : database.run("SELECT data FROM headers ORDER BY id")) {
        add('H' + row[0]);
    }
    for (const Sqlite::Row& row : database.run(
             "SELECT char(tick - max(keyframe, (SELECT min(tick) FROM ticks)), "
             "(SELECT count(*) FROM headers WHERE id <= header)), inputs, ticks.data, hash, tick, "
             "coalesce(list, ''), coalesce(checkpoints.data, '') FROM ticks "
             "LEFT JOIN checkpoints USING (tick) ORDER BY tick")) {
        const std::uint64_t tick = std::stoull(row[4]);
        if (tick != next) add(std::string{'G', static_cast<char>(tick - next)});
        next = tick + 1;
        add('T' + row[0] + bytes_of<std::int64_t>(std::stoll(row[3])) + joined(database, row[1]));
        input += pieces_of_delta(joined(database, row[2]));
        const std::string all_worlds = joined(database, row[6]);
        for (std::string_view list = row[5], worlds = all_worlds; !list.empty();) {
            const std::string label(take_sized(list));
            add('C' + std::string(take_bytes(list, 8)) + label);
            input += pieces_of_delta(take_bytes(worlds, take_leb128(list)));
        }
        for (const Sqlite::Row& mark :
             database.run("SELECT name FROM marks WHERE tick = ?", {tick})) {
            add('M' + mark[0]);
        }
    }
    return input;
}

} // namespace fuzz
