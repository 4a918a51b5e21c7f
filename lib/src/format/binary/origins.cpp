#include "format/binary/origins.hpp"

#include "format/binary/wire.hpp"
#include "schema/limits.hpp"

#include <unordered_map>

namespace stele::detail {
namespace {

/// The numbers that both lists have for an item. Each is a column, which compresses better.
enum OriginColumn : std::uint8_t { slots, generations, sources, origin_slots, origin_generations };
using OriginColumns = std::array<Bytes, 5>;

class OriginWriter {
  public:
    void add(const OriginRanges& ranges) {
        OriginColumns columns;
        std::uint32_t next = 0;
        for (const OriginRange& range : ranges) {
            put(columns, range.at(range.first.index()), range.first, next, false);
            put_number(columns[origin_slots], range.count - 1);
            next = range.end();
        }
        finish_list(ranges.size(), columns);
    }

    void add(const std::vector<OriginEntry>& entries) {
        OriginColumns columns;
        std::uint32_t last = 0;
        for (const auto& [id, origin, despawned] : entries) {
            put(columns, origin, id, std::exchange(last, id.index()), despawned);
            put_number(columns[origin_slots], origin.id.index());
            put_number(columns[origin_generations], origin.id.generation());
        }
        finish_list(entries.size(), columns);
    }

    [[nodiscard]] Bytes bytes() const {
        Bytes all;
        put_number(all, stamps_.size());
        append(all, std::as_bytes(std::span(stamps_)));
        append(all, lists_);
        return all;
    }

  private:
    void put(OriginColumns& columns, const Origin& origin, Entity id, std::uint32_t from,
             bool despawned) {
        const auto [place, fresh] = places_.try_emplace(origin.stamp, stamps_.size());
        if (fresh) stamps_.push_back(origin.stamp);
        put_number(columns[slots], id.index() - from);
        put_number(columns[generations], id.generation());
        put_number(columns[sources],
                   place->second * 4 + (despawned ? 2 : 0) + (origin.spawned ? 1 : 0));
    }

    void finish_list(std::size_t count, const OriginColumns& columns) {
        put_number(lists_, count);
        for (const Bytes& column : columns) {
            put_sized(lists_, column);
        }
    }

    std::vector<std::uint64_t> stamps_;
    std::unordered_map<std::uint64_t, std::size_t> places_;
    Bytes lists_;
};

class OriginReader {
  public:
    OriginReader(ByteView bytes, std::uint64_t entities, const Limits& limits)
        : in_(bytes), stamps_(in_.bytes(in_.count() * 8)), limits_(limits),
          room_(most_origins(entities, limits)) {}

    Result<Origins> read() {
        Origins origins;
        STELE_TRY(read_ranges(origins.ranges));
        STELE_TRY(read_list([&] {
            const std::uint32_t from =
                origins.entries.empty() ? 0 : origins.entries.back().id.index();
            OriginEntry entry = item(from);
            const std::uint32_t slot = number(origin_slots, last_slot);
            entry.origin.id = {slot, number(origin_generations, Entity::retired - 1)};
            in_.require(slot != 0);
            origins.entries.push_back(entry);
        }));
        if (in_.failed() || !in_.at_end()) return damaged("the origins are malformed");
        origins.sort();
        return origins;
    }

  private:
    static constexpr std::uint32_t last_slot = Entity::first_local_index - 1;

    std::uint32_t number(OriginColumn column, std::uint32_t most) {
        const auto value = static_cast<std::uint32_t>(columns_[column].number(most));
        in_.require(!columns_[column].failed());
        return value;
    }

    OriginEntry item(std::uint32_t from) {
        const std::uint32_t slot = from + number(slots, last_slot - std::min(from, last_slot));
        const Entity id(slot, number(generations, Entity::retired - 1));
        const std::size_t source = number(sources, UINT32_MAX);
        if (!in_.require(slot != 0 && slot <= last_slot && source / 4 < stamps_.size() / 8)) {
            return {};
        }
        return {id,
                {load_as<std::uint64_t>(&stamps_[source / 4 * 8]), id, (source & 1) != 0},
                (source & 2) != 0};
    }

    Result<void> read_ranges(OriginRanges& ranges) {
        return read_list([&] {
            const Origin origin = item(ranges.empty() ? 0 : ranges.back().end()).origin;
            ranges.push_back({origin.id, number(origin_slots, last_slot - origin.id.index()) + 1,
                              origin.spawned, origin.stamp});
        });
    }

    template <class Read> Result<void> read_list(const Read& read_item) {
        const std::size_t count = in_.count();
        if (count > room_) return too_many_bytes(limits_);
        room_ -= count;
        columns_.clear();
        while (columns_.size() < OriginColumns().size()) {
            columns_.emplace_back(in_.bytes(in_.count()));
        }
        for (std::size_t i = 0; i < count && !in_.failed(); ++i) read_item();
        in_.require(std::ranges::all_of(columns_, &WireReader::at_end));
        return {};
    }

    WireReader in_;
    ByteView stamps_;
    const Limits& limits_;
    std::uint64_t room_;
    std::vector<WireReader> columns_;
};

} // namespace

Result<std::vector<Block>> write_origins(const Origins& origins, std::uint64_t entities,
                                         const Limits& limits, Threads threads) {
    const std::size_t items = origins.ranges.size() + origins.entries.size();
    if (items == 0) return std::vector<Block>();
    OriginWriter writer;
    writer.add(origins.ranges);
    writer.add(origins.entries);
    Bytes bytes = writer.bytes();
    if (items > most_origins(entities, limits) || bytes.size() > limits.max_bytes) {
        return too_many_bytes(limits);
    }
    return write_blocks({std::move(bytes), {}}, threads);
}

Result<Origins> read_origins(std::span<const StoredBlock> blocks, std::uint64_t entities,
                             const Limits& limits, Threads threads) {
    if (blocks.empty()) return Origins();
    STELE_LET(const Unpacked unpacked, read_blocks(blocks, limits, threads));
    if (!unpacked.pages.empty()) return damaged("the origins' blocks have pages");
    return OriginReader(unpacked.directory, entities, limits).read();
}

} // namespace stele::detail
