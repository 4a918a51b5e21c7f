// Which ticks a journal holds.
#pragma once

#include "journal/sqlite/database.hpp"

#include <stele/tick.hpp>

namespace stele::detail {

/// No tick reaches this, so that SQLite's signed integers keep them in order.
inline constexpr Tick end_of_ticks = INT64_MAX;

Result<void> check_tick_number(Tick tick);

/// A copy shares its ranges.
class Extent {
  public:
    Extent() = default;
    explicit Extent(std::shared_ptr<std::vector<TickRange>> shared) : ranges_(std::move(shared)) {}

    /// Ascending, none empty, with a gap after each but the last.
    [[nodiscard]] std::span<const TickRange> ranges() const;
    [[nodiscard]] std::vector<TickRange> to_vector() const {
        return {ranges().begin(), ranges().end()};
    }
    [[nodiscard]] bool empty() const { return ranges().empty(); }
    [[nodiscard]] TickRange span() const;
    [[nodiscard]] std::uint64_t count() const;
    [[nodiscard]] bool holds(Tick tick) const { return from(tick) == tick; }
    /// The first that it holds from `tick` on, and the last before `tick`.
    [[nodiscard]] std::optional<Tick> from(Tick tick) const;
    [[nodiscard]] std::optional<Tick> before(Tick tick) const;
    [[nodiscard]] TickRange last(std::uint64_t wanted) const;
    /// Those that both hold.
    [[nodiscard]] Extent within(std::span<const TickRange> others) const;
    [[nodiscard]] Extent within(TickRange range) const { return within(std::span(&range, 1)); }
    /// All but these, which must be ascending.
    [[nodiscard]] Extent without(std::span<const TickRange> others) const;

    /// An error unless it holds the tick.
    Result<void> require(Tick tick) const;
    /// As `within`, but an error if that is empty.
    Result<Extent> require_some(TickRange range) const;
    /// `holds ticks 3 to 9`, for messages.
    [[nodiscard]] std::string contents() const;

    /// Ticks after the last.
    void add(TickRange later);
    void add(Tick later) { add({later, later + 1}); }

    /// The sum of the marks' checksums.
    std::uint64_t marks = 0;

  private:
    std::shared_ptr<std::vector<TickRange>> ranges_;
};

// extent_rows.cpp

std::uint64_t extent_checksum(TickRange span, ByteView gaps, std::uint64_t marks);

Result<Extent> read_extent(Database& database);
/// It must not be empty.
Result<void> write_extent(Database& database, const Extent& extent);
/// Adds a tick after the last to the one that is stored.
Result<void> extend_extent(Database& database, Tick tick);
/// Stores just its `marks`.
Result<void> write_mark_sum(Database& database, const Extent& extent);

} // namespace stele::detail
