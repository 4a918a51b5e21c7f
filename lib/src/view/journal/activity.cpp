#include "view/journal/activity.hpp"

#include "journal/read/scan.hpp"
#include "view/frame.hpp"
#include "view/journal/question.hpp"
#include "view/journal/run_rows.hpp"

namespace stele::detail {
namespace {

class RunActivity {
  public:
    explicit RunActivity(const Journal& journal) : reader_(JournalAccess::new_reader(journal)) {}

    [[nodiscard]] JournalReader& reader() { return reader_; }

    /// `last` is the run's last row in a column that starts at `first`.
    Result<void> add(Tick first, const TickRow& last) {
        std::optional<TickRow> delta = last;
        if (last.is_keyframe()) {
            // Its neighbour tells whether this is an input journal.
            STELE_LET(delta, sound_row(reader_, last.tick == 0 ? 1 : last.tick - 1));
        }
        if (!delta || delta->is_keyframe()) return {};
        if (delta->tick >= first && delta->tick <= last.tick) {
            sizes_.push_back(Value::list({tick_text(delta->tick), delta->data_size}));
        }
        if (!delta->has_world() && last.keyframe >= first) {
            stored_.push_back(Value::list({tick_text(last.keyframe), 1}));
        }
        return {};
    }

    void move_lines_to(std::vector<Value>& lines) {
        lines.push_back(Value::list(std::move(sizes_)));
        lines.push_back(Value::list(std::move(stored_)));
    }

  private:
    JournalReader reader_;
    std::vector<Value> sizes_;
    std::vector<Value> stored_;
};

/// `ticks` has each run's. Returns the last tick of the column that two runs both reach, if their
/// hashes differ there.
Result<std::optional<Tick>> sample_column(std::span<RunActivity> runs,
                                          std::span<const Extent> ticks, TickRange column) {
    std::vector<TickRow> rows;
    for (std::size_t run = 0; run < runs.size(); ++run) {
        const std::optional<Tick> last = ticks[run].before(column.end);
        if (!last || *last < column.first) continue;
        STELE_LET(std::optional<TickRow> row, sound_row(runs[run].reader(), *last));
        if (!row) continue;
        STELE_TRY(runs[run].add(column.first, *row));
        rows.push_back(std::move(*row));
    }
    if (rows.size() < 2) return std::optional<Tick>();
    const std::size_t ahead = rows[0].tick < rows[1].tick ? 1 : 0;
    const TickRow& behind = rows[1 - ahead];
    STELE_LET(const std::optional<TickRow> other, sound_row(runs[ahead].reader(), behind.tick));
    return other && other->hash != behind.hash ? std::optional(behind.tick) : std::nullopt;
}

} // namespace

Result<Value> sample_activity(std::span<const Journal> journals, const Question& question) {
    STELE_LET(const TickRange asked, question.ticks());
    STELE_LET(const std::uint64_t every, question.number("every"));
    if (every == 0 || every > end_of_ticks) return invalid("\"every\" cannot be ", every);
    std::vector<RunActivity> runs(journals.begin(), journals.end());
    std::vector<Extent> ticks;
    for (RunActivity& run : runs) {
        STELE_LET(const Extent all, run.reader().extent());
        ticks.push_back(all.within(asked));
    }
    std::vector<Value> differing;
    for (std::optional<Tick> first = first_in_any(ticks, 0); first;) {
        const TickRange column{*first, *first - *first % every + every};
        STELE_LET(const std::optional<Tick> differs, sample_column(runs, ticks, column));
        if (differs) differing.push_back(Value::list({tick_text(*differs), 1}));
        first = first_in_any(ticks, column.end);
    }
    std::vector<Value> lines{Value::list(std::move(differing))};
    for (RunActivity& run : runs) run.move_lines_to(lines);
    return Value::object({{"end", tick_text(asked.end)}, {"lines", Value::list(std::move(lines))}});
}

Result<Value> next_stored_world(std::span<const Journal> journals, const Question& question) {
    STELE_LET(const Tick tick, question.number("tick"));
    Tick next = tick;
    for (const Journal& journal : journals) {
        JournalReader reader = JournalAccess::new_reader(journal);
        STELE_LET(const Extent all, reader.extent());
        if (!all.holds(tick)) continue;
        const Result<StoredWorld> stored = find_stored_world(reader, tick, Direction::forward);
        if (failed_with(stored, ErrorCode::damaged)) continue;
        STELE_TRY(stored);
        next = std::max(next, stored->tick.value_or(all.span().end));
    }
    return tick_text(next);
}

} // namespace stele::detail
