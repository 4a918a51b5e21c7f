#include "store/slot_metadata.hpp"

#include "base/text.hpp"
#include "snapshot/pages/hash.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

using SystemClock = std::chrono::system_clock;

constexpr std::array<std::pair<std::string_view, std::uint64_t SaveStamp::*>, 3> stamp_keys{{
    {"stele.time", &SaveStamp::time},
    {"stele.order", &SaveStamp::order},
    {"stele.number", &SaveStamp::number},
}};
/// It leaves room to count on.
constexpr std::uint64_t largest_in_stamp = std::uint64_t{1} << 62;

std::string take_entry(Metadata& metadata, std::string_view key) {
    const auto found = metadata.find(key);
    return found == metadata.end() ? "" : std::move(metadata.extract(found).mapped());
}

void erase_stamp(Metadata& metadata) {
    for (const auto& [key, member] : stamp_keys) take_entry(metadata, key);
}

} // namespace

std::uint64_t stamp_time(SystemClock::time_point time) {
    const auto since = std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch());
    return static_cast<std::uint64_t>(std::max<std::int64_t>(since.count(), 0));
}

SystemClock::time_point clock_time(const SaveStamp& stamp) {
    const std::uint64_t time = std::min(stamp.time, stamp_time(SystemClock::time_point::max()));
    return SystemClock::time_point(std::chrono::microseconds(static_cast<std::int64_t>(time)));
}

std::optional<SaveStamp> stamp_in(const Metadata& metadata) {
    SaveStamp stamp;
    for (const auto& [key, member] : stamp_keys) {
        const auto found = metadata.find(key);
        if (found == metadata.end()) return std::nullopt;
        const auto number = parse_all<std::uint64_t>(found->second);
        if (!number || *number > largest_in_stamp) return std::nullopt;
        stamp.*member = *number;
    }
    return stamp;
}

void set_stamp(Metadata& metadata, const SaveStamp& stamp) {
    for (const auto& [key, member] : stamp_keys) metadata[std::string(key)] = cat(stamp.*member);
}

SlotMetadata take_slot_metadata(Metadata& metadata) {
    const std::string thumbnail = take_entry(metadata, thumbnail_key);
    SlotMetadata taken{{bytes_of(thumbnail).begin(), bytes_of(thumbnail).end()},
                       take_entry(metadata, slot_name_key),
                       stamp_in(metadata)};
    erase_stamp(metadata);
    return taken;
}

std::uint64_t unstamped_hash(Header header) {
    erase_stamp(header.metadata);
    // The world's hash stands for the blocks, whose bytes depend on the version of zstd.
    header.blocks.clear();
    header.origin_blocks = 0;
    return hash_bytes(write_header(header));
}

} // namespace stele::detail
