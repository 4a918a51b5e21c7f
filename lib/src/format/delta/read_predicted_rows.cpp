#include "format/delta/predicted_rows.hpp"

#include "format/delta/residuals.hpp"

#include <algorithm>

namespace stele::detail {

namespace {

/// Makes pages and nothing more: whether they mean anything is for the validator.
class PredictionReader {
  public:
    PredictionReader(ByteView script, ByteView bits, std::uint64_t size,
                     std::span<PendingSection> sections, const DeltaHistory& history)
        : in_(script), residuals_(bits), room_(size), sections_(sections), history_(history) {}

    /// Null when the script makes no sense.
    DeltaHistory read() && {
        while (!in_.at_end() && in_.require(!sections_.empty())) range();
        if (!in_.require(room_ == 0 && residuals_.at_end())) return nullptr;
        // Only now, since any range can take its rows from any other.
        for (MadeRange& made : made_) {
            PendingSection& section = sections_[made.section];
            section.start_editing();
            const auto [old, range] = section.columns[made.column].take(made.range);
            hand_on_large_values(old, made.leaves);
            range->leaves = std::move(made.leaves);
        }
        return std::make_shared<const EarlierRows>(std::move(earlier_));
    }

  private:
    struct MadeRange {
        std::size_t section = 0;
        std::size_t column = 0;
        std::uint32_t range = 0;
        std::vector<PendingLeaf> leaves{};
    };

    struct PagePlan {
        std::size_t rows = 0;
        std::vector<RowRun> tails{};
    };

    /// A column of the range that is being read. It has no rows if it is left alone.
    struct Output {
        std::shared_ptr<Page> rows{};
        std::vector<PagePlan> pages{};
    };

    bool spend(std::uint64_t bytes) {
        if (in_.require(bytes <= room_)) room_ -= bytes;
        return !in_.failed();
    }

    std::uint32_t range_index() {
        return static_cast<std::uint32_t>(in_.number(Column::max_ranges - 1));
    }

    void range() {
        const std::size_t step = in_.number(sections_.size() - 1 - section_);
        const std::uint32_t index = range_index();
        in_.require(step != 0 || index >= next_range_);
        section_ += step;
        next_range_ = index + 1;
        const RowSources sources(sections_, history_, section_, index,
                                 runs(index, most_predicted_rows));
        if (!in_.require(sources.rows() != 0 && sources.rows() <= most_predicted_rows)) return;

        columns_.assign(sources.shape().columns.size(), {});
        outputs_.assign(columns_.size(), {});
        std::size_t row_bytes = 0;
        for (std::size_t i = 0; i < columns_.size() && !in_.failed(); ++i) {
            start_column(sources, i, index);
            if (outputs_[i].rows != nullptr) row_bytes += outputs_[i].rows->stride;
        }
        for (std::size_t left = in_.number(row_bytes); left != 0 && !in_.failed(); --left) {
            field(sources);
        }
        for (std::size_t i = 0; i < columns_.size() && !in_.failed(); ++i) {
            if (outputs_[i].rows != nullptr) finish_column(sources, i, index);
        }
    }

    /// Of rows or of bytes; none is longer than `longest`.
    std::vector<RowRun> runs(std::uint32_t index, std::uint64_t longest) {
        std::vector<RowRun> found;
        for (std::size_t left = in_.number(2 * most_predicted_rows); left != 0 && !in_.failed();
             --left) {
            const std::size_t code = in_.number(longest * 4 + 2);
            const auto form = static_cast<RunForm>(code % 4);
            RowPlace from{section_, index};
            if (form == RunForm::elsewhere) {
                from.section = in_.number(sections_.size() - 1);
                from.range = range_index();
            }
            if (form != RunForm::new_rows) from.row = in_.number(UINT32_MAX);
            in_.require(code >= 4 && form <= RunForm::elsewhere &&
                        can_give_rows(*sections_[from.section].shape, *sections_[section_].shape));
            found.push_back(
                {code / 4, form == RunForm::new_rows ? std::nullopt : std::optional(from)});
        }
        return found;
    }

    void start_column(const RowSources& sources, std::size_t column, std::uint32_t index) {
        const std::size_t count = in_.number(sources.rows());
        const Type& type = sources.shape().columns[column].row;
        if (count == 0 || !spend(std::uint64_t{sources.rows()} * row_size(type) +
                                 count * predicted_page_overhead)) {
            return;
        }
        std::vector<PagePlan> pages(count);
        std::size_t left = sources.rows();
        for (PagePlan& page : pages) {
            left -= page.rows = &page == &pages.back() ? left : in_.number(left - 1);
            in_.require(page.rows != 0);
        }
        for (PagePlan& page : pages) {
            if (!is_flat(type)) page.tails = runs(index, UINT32_MAX / 4);
            for (const RowRun& run : page.tails) spend(run.count);
        }
        const PageRef last = sources.last(column);
        if (!in_.require(last != nullptr)) return;
        outputs_[column] = {copy_of_rows(*last), std::move(pages)};
        columns_[column] = {outputs_[column].rows, last, nullptr};
    }

    void finish_column(const RowSources& sources, std::size_t column, std::uint32_t index) {
        const auto& [all, pages] = outputs_[column];
        sources.remember(column, columns_[column].last, *all, earlier_);
        MadeRange& made = made_.emplace_back(MadeRange{section_, column, index});
        ByteView rows = all->fixed();
        for (const auto& [count, tails] : pages) {
            const std::size_t size = count * all->stride;
            PageRef page = pages.size() == 1 && tails.empty()
                               ? all
                               : sources.with_tails(column, rows.first(size), tails);
            in_.require(page != nullptr);
            made.leaves.push_back({std::move(page), false});
            rows = rows.subspan(size);
        }
    }

    /// In a column that is being made, unless the script has failed.
    NumberField field_place(NumberKind kind) {
        NumberField field{in_.number(columns_.size() - 1), in_.number(UINT32_MAX / 2), kind};
        const Page* rows = outputs_[field.column].rows.get();
        in_.require(rows != nullptr && field.offset + width_of(kind) <= rows->stride);
        return field;
    }

    void field(const RowSources& sources) {
        const std::size_t code = in_.number(2 * code_of_grid - 1);
        const auto kind = static_cast<NumberKind>(code % code_of_prediction);
        const bool on_grid = code >= code_of_grid;
        if (!in_.require(kind <= NumberKind::f64 && (is_float(kind) || !on_grid))) return;
        const NumberField field = field_place(kind);
        Predictor predictor{static_cast<Prediction>(code % code_of_grid / code_of_prediction)};
        in_.require(predictor.how <= Prediction::copy_new);
        if (predictor.has_other()) predictor.other = field_place(kind);
        if (predictor.adds()) {
            std::ranges::copy(in_.bytes(width_of(kind)),
                              std::as_writable_bytes(std::span(&predictor.factor, 1)).begin());
        }
        if (on_grid) predictor.grid = static_cast<std::uint32_t>(in_.number(finest_grid));
        if (!in_.require(on_grid == (predictor.grid != 0))) return;

        ColumnValues& column = columns_[field.column];
        if (predictor.how == Prediction::linear && column.before_last == nullptr) {
            column.before_last = sources.before_last(field.column, *column.last);
        }
        Page& rows = *outputs_[field.column].rows;
        if (on_grid) {
            guess_field(values_, columns_, field, predictor);
            to_grid(values_, kind, predictor.grid);
            residuals_.read(values_, in_);
            from_grid(values_, kind, predictor.grid);
            store_numbers(values_, rows, field);
        } else if (predictor.how != Prediction::same) {
            // The rows start as they were, which is the plainest guess.
            guess_field(rows, columns_, field, predictor);
        }
        residuals_.read(rows, field, in_);
    }

    WireReader in_;
    ResidualReader residuals_;
    std::uint64_t room_;
    std::span<PendingSection> sections_;
    const DeltaHistory& history_;

    std::size_t section_ = 0;
    std::uint32_t next_range_ = 0;
    /// Of the range that is being read.
    std::vector<ColumnValues> columns_;
    std::vector<Output> outputs_;
    Numbers values_;

    std::vector<MadeRange> made_;
    EarlierRows earlier_;
};

} // namespace

bool read_predicted_rows(ByteView script, ByteView bits, std::uint64_t size,
                         std::span<PendingSection> sections, DeltaHistory& history) {
    const StandardFloatModes modes;
    history = PredictionReader(script, bits, size, sections, history).read();
    return history != nullptr;
}

} // namespace stele::detail
