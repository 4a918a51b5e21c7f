#include "format/delta/predicted_rows.hpp"

#include "format/delta/follow_rows.hpp"
#include "format/delta/follow_tails.hpp"
#include "format/delta/residuals.hpp"
#include "snapshot/pages/hash.hpp"

#include <algorithm>

namespace stele::detail {

namespace {

/// A range is read whole for one change, so rows that are wider, with their tails, are left to the
/// second stage.
constexpr std::size_t widest_row = 512;

std::size_t changed_words(ByteView was, ByteView is) {
    std::size_t count = 0;
    for (std::size_t at = 0; at + 4 <= std::min(was.size(), is.size()); at += 4) {
        count += load_as<std::uint32_t>(&was[at]) != load_as<std::uint32_t>(&is[at]) ? 1U : 0U;
    }
    return count;
}

/// How many words differ from those in their place before.
std::size_t changed_words(const Range* before, const Range& after) {
    if (before == nullptr || before->leaves.size() != after.leaves.size()) return after.rows;
    std::size_t count = 0;
    for (std::size_t leaf = 0; leaf < after.leaves.size(); ++leaf) {
        const Page& was = *before->leaves[leaf].page;
        const Page& is = *after.leaves[leaf].page;
        if (was.hash == is.hash) continue;
        count += changed_words(was.fixed(), is.fixed()) + changed_words(was.heap(), is.heap());
    }
    return count;
}

/// All of a range's rows as one page.
PageRef joined_rows(const Range& range) {
    if (range.leaves.size() == 1) return range.leaves[0].page;
    const std::size_t stride = range.leaves[0].page->stride;
    std::shared_ptr<Page> page = make_blank_page(range.rows, stride, range.rows * stride);
    std::byte* to = page->data.get();
    for (const Leaf& leaf : range.leaves) to = std::ranges::copy(leaf.page->fixed(), to).out;
    return page;
}

/// A range that differs in some column.
struct ChangedRange {
    /// Among the base's.
    std::size_t section = 0;
    const Section* after = nullptr;
    std::uint32_t index = 0;
};

std::vector<ChangedRange> changed_ranges(const State& base, const State& state) {
    std::vector<ChangedRange> changed;
    std::size_t passed = 0;
    each_section(base, state, [&](const Section* before, const Section* after) {
        if (before != nullptr) ++passed;
        if (before == nullptr || after == nullptr || before->hash() == after->hash()) return;
        if (after->shape->kind == SectionKind::unread) return;
        std::set<std::uint32_t> indices;
        for (std::size_t i = 0; i < after->columns.size(); ++i) {
            Column::each_change(before->columns[i], after->columns[i],
                                [&](std::uint32_t index, const Range*, const Range* range) {
                                    if (range != nullptr && range->rows <= most_predicted_rows) {
                                        indices.insert(index);
                                    }
                                });
        }
        for (const std::uint32_t index : indices) changed.push_back({passed - 1, after, index});
    });
    return changed;
}

class PredictionWriter {
  public:
    PredictionWriter(const State& base, const DeltaHistory& history, const State& state,
                     PredictorChooser& chooser)
        : base_(base), history_(history), chooser_(chooser), follower_(base, state), tails_(base) {
        pending_.reserve(base.sections.size());
        for (const SectionRef& section : base.sections) {
            pending_.push_back({section->shape, section});
        }
    }

    /// It is passed over unless one word changed in every `sparsest` rows.
    void add(const ChangedRange& range, std::size_t sparsest) {
        range_ = range;
        std::size_t words = 0;
        for (std::size_t i = 0; i < width(); ++i) {
            if (can_predict(i) && differs(i)) words += changed_words(before(i), after(i));
        }
        if (words == 0 || words * sparsest < after(0).rows) return;
        const RowSources sources(pending_, history_, range.section, range.index,
                                 follower_.follow(range.section, *range.after, range.index));
        if (!mostly_new(sources)) write(sources);
    }

    PredictedRows finish() && {
        out_.sections = base_.sections;
        for (const auto& [section, updates] : made_) {
            std::vector<Column> columns = base_.sections[section]->columns;
            for (const auto& [column, ranges] : updates) {
                columns[column] = columns[column].with(ranges);
            }
            out_.sections[section] =
                make_section(base_.sections[section]->shape, std::move(columns));
        }
        out_.bits = std::move(residuals_).finish();
        out_.history = std::make_shared<const EarlierRows>(std::move(earlier_));
        return std::move(out_);
    }

  private:
    [[nodiscard]] std::size_t width() const { return range_.after->columns.size(); }
    [[nodiscard]] const Type& row_type(std::size_t column) const {
        return range_.after->shape->columns[column].row;
    }
    [[nodiscard]] const Range* before(std::size_t column) const {
        return base_.sections[range_.section]->columns[column].range(range_.index).get();
    }
    [[nodiscard]] const Range& after(std::size_t column) const {
        return *range_.after->columns[column].range(range_.index);
    }
    [[nodiscard]] bool differs(std::size_t column) const {
        return before(column) == nullptr || before(column)->hash != after(column).hash;
    }

    [[nodiscard]] bool can_predict(std::size_t column) const {
        return after(column).bytes <= after(column).rows * widest_row;
    }

    /// Many new rows are often alike, which zstd finds better.
    static bool mostly_new(const RowSources& sources) {
        std::size_t count = 0;
        for (const RowRun& run : sources.runs()) count += run.from ? 0 : run.count;
        return count > 16 && count * 2 > sources.rows();
    }

    template <class T> void put(T number) {
        put_number(out_.script, static_cast<std::uint64_t>(number));
    }

    void write(const RowSources& sources) {
        // A column that has not changed is only there for other fields to be predicted from.
        std::vector<ColumnValues> columns(width());
        std::vector<NumberField> fields;
        std::vector<bool> made(width());
        for (std::size_t i = 0; i < width(); ++i) {
            if (!can_predict(i)) continue;
            made[i] = differs(i);
            columns[i] = {joined_rows(after(i)), sources.last(i), nullptr};
            const bool moved =
                !std::ranges::equal(columns[i].now->fixed(), columns[i].last->fixed());
            if (moved) columns[i].before_last = sources.before_last(i, *columns[i].last);
            made[i] = made[i] || moved;
            list_numbers(row_type(i), {i}, fields);
        }
        const auto choices = chooser_.choose(sources.shape().hash, fields, columns);
        for (const auto& [field, predictor] : choices) {
            if (predictor.has_other()) made[predictor.other.column] = true;
        }

        put(range_.section - std::exchange(section_, range_.section));
        put(range_.index);
        write_runs(sources.runs());
        for (std::size_t i = 0; i < width(); ++i) {
            made[i] ? write_pages(sources, i) : put(0);
            if (made[i]) sources.remember(i, columns[i].last, *columns[i].now, earlier_);
        }
        put(choices.size());
        for (const auto& [field, predictor] : choices) write_field(columns, field, predictor);
    }

    void write_runs(std::span<const RowRun> runs) {
        put(runs.size());
        for (const auto& [count, from] : runs) {
            const bool near =
                from && from->section == range_.section && from->range == range_.index;
            const RunForm form = near   ? RunForm::same_range
                                 : from ? RunForm::elsewhere
                                        : RunForm::new_rows;
            put(count * 4 + static_cast<std::size_t>(form));
            if (form == RunForm::elsewhere) {
                put(from->section);
                put(from->range);
            }
            if (from) put(from->row);
        }
    }

    void write_pages(const RowSources& sources, std::size_t column) {
        const std::span<const Leaf> leaves = after(column).leaves;
        put(leaves.size());
        for (const Leaf& leaf : leaves.first(leaves.size() - 1)) put(leaf.page->rows);
        RangeRef range = is_flat(row_type(column))
                             ? range_.after->columns[column].range(range_.index)
                             : write_tails(sources, column);
        out_.size += range->bytes + leaves.size() * predicted_page_overhead;
        made_[range_.section][column].push_back({range_.index, std::move(range)});
    }

    /// Returns what a reader makes of the range.
    RangeRef write_tails(const RowSources& sources, std::size_t column) {
        std::vector<Leaf> leaves;
        for (const std::vector<RowRun>& runs : tails_.follow(sources, column, after(column))) {
            write_runs(runs);
            std::shared_ptr<Page> page =
                sources.with_tails(column, after(column).leaves[leaves.size()].page->fixed(), runs);
            page->hash = hash_bytes(page->bytes());
            leaves.push_back({std::move(page), {}});
        }
        if (before(column) != nullptr) hand_on_large_values(before(column)->leaves, leaves);
        return make_range(std::move(leaves));
    }

    void write_field(std::span<const ColumnValues> columns, const NumberField& field,
                     const Predictor& predictor) {
        put(static_cast<std::size_t>(field.kind) +
            static_cast<std::size_t>(predictor.how) * code_of_prediction +
            (predictor.grid != 0 ? code_of_grid : 0));
        put(field.column);
        put(field.offset);
        if (predictor.has_other()) {
            put(predictor.other.column);
            put(predictor.other.offset);
        }
        if (predictor.adds()) {
            append(out_.script,
                   std::as_bytes(std::span(&predictor.factor, 1)).first(width_of(field.kind)));
        }
        load_numbers(values_, *columns[field.column].now, field);
        guess_field(guesses_, columns, field, predictor);
        if (predictor.grid != 0) {
            put(predictor.grid);
            Numbers steps = values_;
            to_grid(steps, field.kind, predictor.grid);
            to_grid(guesses_, field.kind, predictor.grid);
            residuals_.write(steps, guesses_, 8, out_.script);
            guesses_ = std::move(steps);
            from_grid(guesses_, field.kind, predictor.grid);
        }
        residuals_.write(values_, guesses_, width_of(field.kind), out_.script);
    }

    const State& base_;
    const DeltaHistory& history_;
    PredictorChooser& chooser_;
    RowFollower follower_;
    TailFollower tails_;
    std::vector<PendingSection> pending_;

    ChangedRange range_;
    /// Of the last range that was written.
    std::size_t section_ = 0;
    Numbers values_;
    Numbers guesses_;

    PredictedRows out_;
    ResidualWriter residuals_;
    EarlierRows earlier_;
    /// By section and column.
    std::map<std::size_t, std::map<std::size_t, std::vector<Column::Update>>> made_;
};

} // namespace

PredictedRows write_predicted_rows(const State& base, const DeltaHistory& history,
                                   const State& state, PredictorChooser& chooser) {
    const StandardFloatModes modes;
    const std::vector<ChangedRange> changed = changed_ranges(base, state);
    // A reader goes through all of a predicted range, but through just the changes of another. That
    // matters only where there are many.
    const std::size_t sparsest = changed.size() <= 32 ? 128 : 16;
    PredictionWriter writer(base, history, state, chooser);
    for (const ChangedRange& range : changed) writer.add(range, sparsest);
    return std::move(writer).finish();
}

} // namespace stele::detail
