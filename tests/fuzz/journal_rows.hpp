// A journal's rows as an input. The first piece is the number of the first tick, and then a byte
// that is 1 for the tables of version 1. Each other is known by its first byte:
//
//     H  a header; they are numbered from 1
//     T  a tick: a byte for how far back its keyframe is, one for its header, its hash, its inputs
//     C  a checkpoint of the last tick: its hash and its label
//     M  a mark on the last tick
//     G  a gap before the next tick: a byte for its length
//
// The pieces of delta_pieces.hpp add to the data of the last tick or checkpoint.
#pragma once

#include "fuzz/sqlite.hpp"

#include <map>
#include <vector>

namespace fuzz {

class JournalRows {
  public:
    /// Fills an empty journal. Every checksum is right.
    JournalRows(const std::filesystem::path& path, std::string_view input);

    void set_hash(std::uint64_t tick, std::uint64_t hash);

  private:
    struct Checkpoint {
        std::string label;
        std::string hash;
        std::string data{};
    };
    struct TickRow {
        std::uint64_t keyframe = 0;
        std::uint64_t header = 0;
        std::uint64_t hash = 0;
        std::string inputs;
        std::string data{};
        std::vector<Checkpoint> checkpoints{};
    };

    void add_to_last_tick(char kind, std::string_view body);
    void write_checkpoints(std::uint64_t tick, const std::vector<Checkpoint>& checkpoints);
    void write_extent();
    void write_tick(std::uint64_t tick, const TickRow& row);
    /// What a column holds for this value. Far shorter values than the library's go into pieces.
    std::string column_for(std::uint64_t tick, const std::string& value);

    Sqlite database_;
    bool version_1_ = false;
    std::uint64_t pieces_ = 0;
    std::uint64_t marks_ = 0;
    std::map<std::uint64_t, TickRow> ticks_;
};

/// The input that gives the rows of this journal.
std::string rows_of(const std::filesystem::path& path);

} // namespace fuzz
