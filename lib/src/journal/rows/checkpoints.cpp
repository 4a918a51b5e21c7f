#include "journal/rows/tables.hpp"

#include "base/text.hpp"
#include "format/binary/wire.hpp"
#include "snapshot/pages/hash.hpp"

#include <array>

namespace stele::detail {
namespace {

std::uint64_t checksum_of(const CheckpointRow& row) {
    return hash_words(std::array{row.tick, hash_bytes(row.list), row.data_size, row.data_checksum});
}

struct CheckpointList {
    std::vector<Checkpoint> checkpoints;
    /// Of their worlds; 0 for none.
    std::vector<std::size_t> sizes;
};

Result<CheckpointList> read_list(const CheckpointRow& row) {
    CheckpointList listed;
    std::uint64_t left = row.data_size;
    WireReader in(row.list);
    while (!in.at_end()) {
        const std::string_view label = text_of(in.bytes(in.count()));
        const ByteView hash = in.bytes(sizeof(std::uint64_t));
        left -= listed.sizes.emplace_back(in.number(left));
        if (!in.require(is_valid_name(label))) break;
        listed.checkpoints.push_back({std::string(label), load_as<std::uint64_t>(hash.data())});
    }
    if (!in.require(left == 0)) return damaged("its checkpoints do not add up");
    return listed;
}

/// All of a tick's are in memory at once. What they changed may come to 16 times `max_bytes`, so
/// that a few bytes of a file cannot ask for any amount.
class CheckpointBudget {
  public:
    explicit CheckpointBudget(const Limits& limits) : limits_(limits) {}

    Result<void> add(const Snapshot& world, const Snapshot& base) {
        const State& state = state_of(world);
        each_section(state_of(base), state, [&](const Section* before, const Section* after) {
            for (std::size_t i = 0; after != nullptr && i < after->columns.size(); ++i) {
                Column::each_change(column_of(before, i), after->columns[i],
                                    [&](std::uint32_t, const Range*, const Range* range) {
                                        if (range != nullptr) used_ += range->weight;
                                    });
            }
        });
        used_ += state.sections.size() * sizeof(SectionRef);
        return used_ / 16 > limits_.max_bytes ? too_many_bytes(limits_) : Result<void>();
    }

  private:
    const Limits& limits_;
    std::uint64_t used_ = 0;
};

} // namespace

Result<PackedCheckpoints> pack_checkpoints(std::span<const Checkpoint> checkpoints,
                                           const Snapshot& end, Footprint& footprint) {
    std::vector<Bytes> worlds(checkpoints.size());
    CheckpointBudget room(footprint.limits());
    const Snapshot* base = &end;
    for (std::size_t i = checkpoints.size(); i-- > 0;) {
        const std::optional<Snapshot>& world = checkpoints[i].world;
        if (!world || world->schema() != end.schema()) continue;
        STELE_TRY(footprint.check(*world));
        STELE_TRY(room.add(*world, *base));
        STELE_LET(worlds[i], pack_delta(*base, *world, footprint.limits()));
        base = &*world;
    }
    PackedCheckpoints packed;
    for (std::size_t i = 0; i < checkpoints.size(); ++i) {
        put_sized(packed.list, bytes_of(checkpoints[i].label));
        append(packed.list, std::as_bytes(std::span(&checkpoints[i].hash, 1)));
        put_number(packed.list, worlds[i].size());
        append(packed.data, worlds[i]);
    }
    STELE_TRY(check_tick_size(packed.data.size(), footprint.limits()));
    return packed;
}

Result<void> write_checkpoints(Database& database, Tick tick, ByteView list, ByteView data) {
    const CheckpointRow row{tick, {list.begin(), list.end()}, data.size(), hash_bytes(data)};
    STELE_LET(const Bytes column, write_pieces(database, tick, data));
    return database.run("INSERT INTO checkpoints (tick, list, data_checksum, checksum, data) "
                        "VALUES (?, ?, ?, ?, ?)",
                        {tick, list, row.data_checksum, checksum_of(row), column});
}

Result<void> drop_checkpoints(Database& database, TickRange ticks) {
    STELE_TRY(drop_pieces(
        database,
        "SELECT tick, data FROM checkpoints WHERE tick >= ? AND tick < ? AND length(data) < 600",
        ticks));
    return database.run("DELETE FROM checkpoints WHERE tick >= ? AND tick < ?",
                        {ticks.first, ticks.end});
}

Result<CheckpointRow> read_checkpoint_row(Database& database, Tick tick) {
    Result<CheckpointRow> found = damaged("its checkpoints are missing or fail their checksum");
    STELE_TRY(database.query("SELECT list, CASE WHEN length(data) < 600 THEN data END, "
                             "length(data), data_checksum, checksum "
                             "FROM checkpoints WHERE tick = ?",
                             {tick}, [&](const SqlRow& row) {
                                 const ByteView list = row.bytes(0);
                                 CheckpointRow read{tick,
                                                    {list.begin(), list.end()},
                                                    joined_size(row.bytes(1), row.number(2)),
                                                    row.number(3)};
                                 if (checksum_of(read) == row.number(4)) found = std::move(read);
                             }));
    return found;
}

Result<void> with_checkpoint_data(Database& database, const CheckpointRow& row, UseBytes use) {
    constexpr std::string_view wrong = "the worlds of its checkpoints fail their checksum";
    return with_value(
        database, "SELECT data FROM checkpoints WHERE tick = ?", row.tick, row.data_checksum, wrong,
        [&](ByteView data) { return data.size() == row.data_size ? use(data) : damaged(wrong); });
}

Result<void> check_checkpoints(Database& database, const TickRow& row) {
    if (!row.has_checkpoints) return {};
    STELE_LET(const CheckpointRow stored, read_checkpoint_row(database, row.tick));
    return with_checkpoint_data(database, stored, use_nothing);
}

Result<std::vector<Checkpoint>> list_checkpoints(const CheckpointRow& row) {
    STELE_LET(CheckpointList listed, read_list(row));
    return std::move(listed.checkpoints);
}

Result<std::vector<Checkpoint>> read_checkpoints(Database& database, const CheckpointRow& row,
                                                 const Snapshot& end, Checks& checks) {
    STELE_LET(CheckpointList listed, read_list(row));
    STELE_TRY(check_tick_size(row.data_size, checks.footprint.limits()));
    STELE_TRY(with_checkpoint_data(database, row, [&](ByteView data) -> Result<void> {
        CheckpointBudget room(checks.footprint.limits());
        const Snapshot* base = &end;
        for (std::size_t i = listed.sizes.size(); i-- > 0;) {
            if (listed.sizes[i] == 0) continue;
            Checkpoint& checkpoint = listed.checkpoints[i];
            DeltaChain chain(*base, state_of(end).schema, checks);
            DeltaHistory none;
            const Result<void> applied =
                apply_packed_delta(chain, data.last(listed.sizes[i]), none);
            Result<Snapshot> world = applied ? chain.finish(checkpoint.hash) : applied.error();
            if (!world) return world.error().within("checkpoint " + quote(checkpoint.label));
            STELE_TRY(room.add(*world, *base));
            base = &checkpoint.world.emplace(world->with_metadata(end.metadata()));
            data = data.first(data.size() - listed.sizes[i]);
        }
        return {};
    }));
    return std::move(listed.checkpoints);
}

} // namespace stele::detail
