// A row is known by the shape of its record. Three things keep out those that were deleted: only
// the cells that a page lists are read; free pages are passed over; and the extent, if it is sound,
// says which ticks there are. A rewind or a trim leaves no free page, so those that a flight
// recorder leaves are of the same history as the rest.
//
// A row that is in doubt, or whose id is taken, waits until all the others are in. It then fills a
// hole, or takes the place of a row whose tick is no worse off for it.
#include "journal/file/rebuild.hpp"

#include "journal/file/versions.hpp"
#include "journal/rows/tables.hpp"
#include "snapshot/pages/hash.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

/// Each costs the reading of two ticks, and damage makes only a few.
constexpr std::size_t most_rivals = 1000;

enum class RowKind : std::uint8_t { piece, tick, checkpoints, mark, gap, extent, header };

/// By `RowKind`. A header has the shape of a piece.
constexpr std::array<std::string_view, 6> row_shapes{"nnb",  "nnnnbnnnb", "nbnnb",
                                                     "nnbn", "nn",        "nnnnbn"};

/// By `RowKind`: 1 more than the tick of the row that has an id, or 0 if there is none.
constexpr std::array<std::string_view, 7> holder_queries{
    "SELECT max(tick, 0) + 1 FROM pieces WHERE id = ?",
    "SELECT max(tick, 0) + 1 FROM ticks WHERE tick = ?",
    "SELECT max(tick, 0) + 1 FROM checkpoints WHERE tick = ?",
    "SELECT 1 FROM marks WHERE id = ?",
    "SELECT 1 FROM gaps WHERE first_tick = ?",
    "SELECT 1 FROM extent WHERE ? NOT NULL",
    "SELECT 1 FROM headers WHERE id = ?"};

struct FoundRow {
    RowKind kind = RowKind::piece;
    std::uint64_t id = 0;
    Bytes record;
    /// They point into `record`.
    std::vector<RecordColumn> columns{};

    [[nodiscard]] std::uint64_t number(std::size_t column) const { return columns[column].number; }
    [[nodiscard]] ByteView bytes(std::size_t column) const { return columns[column].bytes; }
    [[nodiscard]] bool is_part_of_tick() const { return kind <= RowKind::checkpoints; }
    [[nodiscard]] Tick tick() const { return kind == RowKind::piece ? number(1) : id; }

    /// False also if the checksum cannot be told from this row alone.
    [[nodiscard]] bool has_own_checksum() const {
        switch (kind) {
        case RowKind::header: return true;
        case RowKind::mark: return mark_checksum(text_of(bytes(2)), number(1)) == number(3);
        case RowKind::extent:
            return number(1) < number(2) && number(2) <= end_of_ticks &&
                   extent_checksum({number(1), number(2)}, bytes(4), number(5)) == number(3);
        case RowKind::tick:
            return tick_checksum({id, number(1), number(2), number(3),
                                  std::string(text_of(bytes(4))), number(5) != 0,
                                  joined_size(bytes(8), bytes(8).size()), number(6)}) == number(7);
        default: return false;
        }
    }
};

Result<std::optional<FoundRow>> row_in_cell(PageFile& pages, const LeafCell& cell) {
    std::optional<FoundRow> row;
    const auto shape = std::ranges::find(row_shapes, shape_of_record(cell));
    if (shape == row_shapes.end()) return row;
    STELE_LET(Bytes record, pages.record(cell));
    if (record.empty()) return row;
    row = {static_cast<RowKind>(shape - row_shapes.begin()), cell.row_id, std::move(record)};
    row->columns = columns_of_record(row->record);
    if (row->kind == RowKind::piece && hash_bytes(row->bytes(2), row->id) == row->number(1)) {
        row->kind = RowKind::header;
    }
    if ((row->kind == RowKind::mark || row->kind == RowKind::extent) && !row->has_own_checksum()) {
        row.reset();
    }
    return row;
}

class Rebuilder {
  public:
    Rebuilder(PageFile& pages, Rebuilt& made) : pages_(pages), made_(made), to_(made.database) {}

    /// Whether there are ticks.
    Result<bool> run() {
        STELE_LET(const std::vector<std::uint8_t> free_votes, pages_.free_votes());
        for (std::uint32_t number = 2; number <= pages_.count(); ++number) {
            if (free_votes[number] < 2) STELE_TRY(take_page(number, free_votes[number] != 0));
        }
        STELE_TRY(take_waiting_rows());
        return settle_extent();
    }

  private:
    Result<void> take_page(std::uint32_t number, bool may_be_free) {
        STELE_LET(const Bytes page, pages_.page(number));
        const std::vector<LeafCell> cells = cells_of_leaf(page);
        for (std::size_t i = 0; i < cells.size(); ++i) {
            STELE_LET(const std::optional<FoundRow> row, row_in_cell(pages_, cells[i]));
            if (!row) continue;
            const bool doubtful = may_be_free || cells[i].doubtful;
            STELE_LET(const std::optional<Tick> holder, holder_of(*row));
            if (!doubtful && !holder) {
                STELE_TRY(put(*row));
            } else if (row->kind != RowKind::extent) {
                STELE_TRY(to_.run("INSERT INTO waiting VALUES (?, ?, ?, ?)",
                                  {row->tick(), std::uint64_t{doubtful}, std::uint64_t{number},
                                   std::uint64_t{i}}));
            }
        }
        return {};
    }

    Result<std::optional<Tick>> holder_of(const FoundRow& row) {
        STELE_LET(const std::uint64_t found,
                  to_.number(holder_queries[static_cast<std::size_t>(row.kind)], {row.id}));
        return found == 0 ? std::optional<Tick>() : found - 1;
    }

    Result<void> put(const FoundRow& row) {
        switch (row.kind) {
        case RowKind::piece:
            return to_.run("REPLACE INTO pieces VALUES (?, ?, ?)",
                           {row.id, row.number(1), row.bytes(2)});
        case RowKind::tick:
            return to_.run("REPLACE INTO ticks VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
                           {row.id, row.number(1), row.number(2), row.number(3), row.bytes(4),
                            row.number(5), row.number(6), row.number(7), row.bytes(8)});
        case RowKind::checkpoints:
            return to_.run("REPLACE INTO checkpoints VALUES (?, ?, ?, ?, ?)",
                           {row.id, row.bytes(1), row.number(2), row.number(3), row.bytes(4)});
        case RowKind::mark:
            found_marks_ += row.number(3);
            return to_.run("INSERT INTO marks VALUES (?, ?, ?, ?)",
                           {row.id, row.number(1), row.bytes(2), row.number(3)});
        case RowKind::gap:
            return to_.run("INSERT INTO gaps VALUES (?, ?)", {row.id, row.number(1)});
        case RowKind::extent:
            span_ = {row.number(1), row.number(2)};
            claimed_marks_ = row.number(5);
            return to_.run("INSERT INTO extent VALUES (1, ?, ?, ?, ?, ?)",
                           {span_.first, span_.end, row.number(3), row.bytes(4), claimed_marks_});
        default: return write_header_row(to_, row.id, row.bytes(2));
        }
    }

    Result<void> take_waiting_rows() {
        Result<void> taken;
        // Without the extent, nothing says whether the tick of a doubtful row was kept.
        STELE_TRY(to_.query(
            "SELECT page, cell FROM waiting WHERE ? OR NOT doubtful ORDER BY tick, doubtful",
            {span_.size()}, [&](const SqlRow& row) {
                if (taken) taken = take_waiting_row(row.number(0), row.number(1));
            }));
        return taken;
    }

    Result<void> take_waiting_row(std::uint64_t number, std::uint64_t place) {
        STELE_LET(const Bytes page, pages_.page(static_cast<std::uint32_t>(number)));
        const std::vector<LeafCell> cells = cells_of_leaf(page);
        if (place >= cells.size()) return {};
        STELE_LET(const std::optional<FoundRow> row,
                  row_in_cell(pages_, cells[static_cast<std::size_t>(place)]));
        if (!row) return {};
        if (row->kind == RowKind::mark &&
            (found_marks_ == claimed_marks_ || !span_.contains(row->number(1)))) {
            return {};
        }
        STELE_LET(const std::optional<Tick> holder, holder_of(*row));
        if (!holder) return put(*row);
        return row->is_part_of_tick() ? try_rival(*row, *holder) : Result<void>();
    }

    /// How much of a tick passes its checksums.
    enum class Soundness : std::uint8_t { nothing, world, all };

    Result<Soundness> soundness_of(Tick tick) {
        Soundness reached = Soundness::nothing;
        const Result<void> read = [&]() -> Result<void> {
            STELE_LET(const TickRow row, read_tick(to_, {}, tick));
            STELE_TRY(with_tick_data(to_, row, use_nothing));
            reached = Soundness::world;
            return check_checkpoints(to_, row);
        }();
        if (!failed_with(read, ErrorCode::damaged)) STELE_TRY(read);
        return read ? Soundness::all : reached;
    }

    Result<void> try_rival(const FoundRow& rival, Tick holder) {
        if (rival.tick() == last_sound_ || rivals_ == most_rivals) return {};
        STELE_LET(const Soundness own, soundness_of(rival.tick()));
        if (own == Soundness::all) {
            last_sound_ = rival.tick();
            return {};
        }
        ++rivals_;
        STELE_LET(const Soundness before, soundness_of(holder));
        STELE_TRY(to_.run("SAVEPOINT rival"));
        STELE_TRY(put(rival));
        STELE_LET(const Soundness after, soundness_of(holder));
        if (after < before) STELE_TRY(to_.run("ROLLBACK TO rival"));
        return to_.run("RELEASE rival");
    }

    Result<bool> settle_extent() {
        const Result<Extent> stored = read_extent(to_);
        if (!failed_with(stored, ErrorCode::damaged)) STELE_TRY(stored);
        if (stored && !stored->empty()) return true;
        made_.lost_gaps = true;
        made_.lost_extent = span_.empty();
        STELE_LET(Extent extent, extent_of_rows());
        if (extent.empty()) return false;
        extent.marks = made_.lost_extent ? found_marks_ : claimed_marks_;
        to_.known_gaps.reset();
        STELE_TRY(write_extent(to_, extent));
        return true;
    }

    /// Each sound row shows that its whole chain was recorded up to it.
    Result<Extent> extent_of_rows() {
        const TickRange bounds = span_.empty() ? TickRange{0, end_of_ticks} : span_;
        Extent extent;
        Result<void> read;
        STELE_TRY(to_.query("SELECT tick FROM ticks WHERE tick >= ? AND tick < ?",
                            {bounds.first, bounds.end}, [&](const SqlRow& listed) {
                                const Result<TickRow> row = read_tick(to_, {}, listed.number(0));
                                if (!row && row.error().code() != ErrorCode::damaged) {
                                    read = row.error();
                                }
                                if (!row) return;
                                const bool opens_span = extent.empty() && !span_.empty();
                                extent.add({opens_span ? span_.first
                                                       : std::max(row->keyframe, extent.span().end),
                                            row->tick + 1});
                            }));
        STELE_TRY(read);
        const TickRange tail{std::max(span_.first, extent.span().end), span_.end};
        if (!tail.empty()) extent.add(tail);
        return extent;
    }

    PageFile& pages_;
    Rebuilt& made_;
    Database& to_;
    /// What the row of the extent says. The span is empty without one.
    TickRange span_;
    std::uint64_t claimed_marks_ = 0;
    std::uint64_t found_marks_ = 0;
    std::size_t rivals_ = 0;
    std::optional<Tick> last_sound_;
};

} // namespace

Result<bool> has_journal_rows(PageFile& pages) {
    for (const std::uint32_t number : pages.sample()) {
        STELE_LET(const Bytes page, pages.page(number));
        for (const LeafCell& cell : cells_of_leaf(page)) {
            // Another program's long values are not worth following.
            if (cell.size > std::uint64_t{1} << 20) continue;
            STELE_LET(const std::optional<FoundRow> row, row_in_cell(pages, cell));
            if (row && row->has_own_checksum()) return true;
        }
    }
    return false;
}

Result<std::optional<Rebuilt>> rebuild_journal(PageFile& pages) {
    STELE_LET(Database scratch, Database::open({}, Database::Access::scratch));
    // Before the transaction, in which undoing a step would otherwise end every query.
    STELE_TRY(create_tables(scratch));
    STELE_TRY(scratch.run("CREATE TABLE waiting (tick, doubtful, page, cell)"));
    std::optional<Rebuilt> made = Rebuilt{std::move(scratch)};
    STELE_LET(const bool has_log, pages.add_own_log());
    made->lost_log = !has_log;
    bool has_ticks = false;
    STELE_TRY(made->database.writing([&]() -> Result<void> {
        STELE_LET(has_ticks, Rebuilder(pages, *made).run());
        return {};
    }));
    if (!has_ticks) made.reset();
    return made;
}

} // namespace stele::detail
