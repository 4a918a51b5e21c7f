#include "format/delta/choose_predictor.hpp"

#include "format/delta/fit_factor.hpp"
#include "format/delta/residuals.hpp"

#include <algorithm>

namespace stele::detail {

namespace {

/// Predictors are compared on this many of the rows that change.
constexpr std::size_t sample_rows = 32;
/// How far along a row the search for a source goes, in fields to either side.
constexpr std::size_t search_reach = 48;
constexpr unsigned longest_wait = 128;
constexpr std::size_t most_findings = 1U << 16;

/// The search for one field's predictor, on a sample of the rows in which it moves.
class FieldTrial {
  public:
    FieldTrial(std::span<const ColumnValues> columns, const NumberField& field)
        : columns_(columns), field_(field) {
        const ColumnValues& column = columns[field.column];
        load_numbers(all_now_, *column.now, field);
        load_numbers(all_last_, *column.last, field);
        if (!changed()) return;
        load_numbers(guesses_, *column.before_last, field);
        for (std::uint32_t row = 0; row < all_now_.size(); ++row) {
            if (all_now_[row] != all_last_[row] || all_last_[row] != guesses_[row]) {
                picked_.push_back(row);
            }
        }
        moving_ = picked_.size();
        if (moving_ > sample_rows) {
            // Uneven steps, since games often repeat a pattern along their rows.
            for (std::size_t i = 0; i < sample_rows; ++i) {
                const std::size_t step = moving_ / sample_rows;
                picked_[i] = picked_[i * moving_ / sample_rows + i * i * 7 % step];
            }
            picked_.resize(sample_rows);
        }
        load_numbers(now_, *column.now, field, picked_);
        load_numbers(last_, *column.last, field, picked_);
        best_bits_ = bits_with(best_);
    }

    [[nodiscard]] bool changed() const { return all_now_ != all_last_; }
    /// Whether the misses take more than a longer description would.
    [[nodiscard]] bool can_gain() const { return best_bits_ > 64; }

    /// Returns whether it is the best so far.
    bool offer(const Predictor& predictor) {
        const std::size_t bits = bits_with(predictor);
        if (bits >= best_bits_) return false;
        best_ = predictor;
        best_bits_ = bits;
        return true;
    }

    /// The same with the factor that fits the sum's source best.
    bool offer_fitted(Predictor& sum) {
        const ColumnValues& source = columns_[sum.other.column];
        load_numbers(guesses_, sum.needs_new() ? *source.now : *source.last, sum.other, picked_);
        const std::optional<std::uint64_t> factor = fit_factor(now_, last_, guesses_, field_.kind);
        if (!factor || !offer({sum.how, sum.other, *factor})) return false;
        sum.factor = *factor;
        return true;
    }

    void offer_grid(std::uint32_t grid) { offer({best_.how, best_.other, best_.factor, grid}); }

    /// The coarsest of the decimal grids and the coarsest of the binary ones that most values are
    /// on.
    void search_grids() {
        for (const std::uint64_t base : {10U, 2U}) {
            std::uint64_t grid = 1;
            while (grid <= finest_grid && !on_grid(static_cast<std::uint32_t>(grid))) grid *= base;
            if (grid <= finest_grid) offer_grid(static_cast<std::uint32_t>(grid));
        }
    }

    /// Another field or a grid can spoil rows that do not move, which the sample leaves out.
    Predictor best() {
        if (moving_ == all_now_.size() || (!best_.has_other() && best_.grid == 0)) return best_;
        const std::size_t plain = residual_bits(all_now_, all_last_, width_of(field_.kind));
        return miss_bits(best_, all_now_, {}) < plain ? best_ : Predictor();
    }

  private:
    bool on_grid(std::uint32_t grid) {
        guesses_ = now_;
        to_grid(guesses_, field_.kind, grid);
        from_grid(guesses_, field_.kind, grid);
        std::size_t off = 0;
        for (std::size_t i = 0; i < now_.size(); ++i) off += now_[i] != guesses_[i] ? 1U : 0U;
        return off * 8 <= now_.size();
    }

    std::size_t miss_bits(const Predictor& predictor, const Numbers& now,
                          std::span<const std::uint32_t> picked) {
        guess_field(guesses_, columns_, field_, predictor, picked);
        std::size_t bits = 0;
        if (predictor.grid != 0) {
            Numbers steps = now;
            to_grid(steps, field_.kind, predictor.grid);
            to_grid(guesses_, field_.kind, predictor.grid);
            bits = residual_bits(steps, guesses_, 8);
            guesses_ = std::move(steps);
            from_grid(guesses_, field_.kind, predictor.grid);
        }
        return bits + residual_bits(now, guesses_, width_of(field_.kind));
    }

    /// For the whole range, with the predictor's own description.
    std::size_t bits_with(const Predictor& predictor) {
        return miss_bits(predictor, now_, picked_) * moving_ / picked_.size() +
               (predictor.has_other() ? 16 : 0) + (predictor.adds() ? 32 : 0) +
               (predictor.grid != 0 ? 32 : 0);
    }

    std::span<const ColumnValues> columns_;
    NumberField field_;
    Numbers all_now_;
    Numbers all_last_;
    std::size_t moving_ = 0;
    std::vector<std::uint32_t> picked_;
    Numbers now_;
    Numbers last_;
    Numbers guesses_;
    Predictor best_;
    std::size_t best_bits_ = 0;
};

/// The choices for one range, by the position of the field.
class RangeChoices {
  public:
    RangeChoices(std::span<const NumberField> fields, std::span<const ColumnValues> columns)
        : fields_(fields), columns_(columns), chosen_(fields.size()) {}

    void choose(std::size_t index, FunctionRef<PredictorChooser::Finding&()> finding_of) {
        const NumberField& field = fields_[index];
        FieldTrial trial(columns_, field);
        if (!trial.changed()) return;
        trial.offer({Prediction::linear});
        if (trial.can_gain()) improve(index, trial, finding_of());
        chosen_[index] = trial.best();
    }

    /// Each after the field whose new values it needs.
    std::vector<PredictorChooser::Choice> in_order() && {
        std::vector<PredictorChooser::Choice> ordered;
        for (std::size_t last = 0; last < fields_.size(); ++last) {
            const std::ptrdiff_t start = std::ssize(ordered);
            for (std::size_t i = last; i != fields_.size() && chosen_[i];) {
                ordered.push_back({fields_[i], *chosen_[i]});
                chosen_[i].reset();
                i = needed_by(ordered.back().predictor);
            }
            std::reverse(ordered.begin() + start, ordered.end());
        }
        return ordered;
    }

  private:
    /// The number of fields if there is none.
    [[nodiscard]] std::size_t needed_by(const Predictor& predictor) const {
        if (!predictor.needs_new()) return fields_.size();
        return static_cast<std::size_t>(std::ranges::find(fields_, predictor.other) -
                                        fields_.begin());
    }

    /// Whether its source is at hand, and does not in turn wait for this field.
    [[nodiscard]] bool can_use(std::size_t index, const Predictor& link) const {
        if (columns_[link.other.column].now == nullptr) return false;
        std::size_t i = needed_by(link);
        while (i != index && i != fields_.size() && chosen_[i]) i = needed_by(*chosen_[i]);
        return i != index;
    }

    void improve(std::size_t index, FieldTrial& trial, PredictorChooser::Finding& finding) const {
        if (finding.link && can_use(index, *finding.link)) {
            const bool holds = trial.offer(*finding.link) && !trial.can_gain();
            if (!holds && finding.link->adds()) trial.offer_fitted(*finding.link);
        }
        const bool searches = trial.can_gain() && finding.wait == 0;
        if (searches) search_links(index, trial, finding);
        if (finding.grid != 0) trial.offer_grid(finding.grid);
        if (searches && is_float(fields_[index].kind)) {
            trial.search_grids();
            finding.grid = trial.best().grid;
        }
        if (searches) {
            finding.wait = finding.next_wait = std::min(finding.next_wait * 2, longest_wait);
        }
        if (finding.wait != 0) --finding.wait;
    }

    void search_links(std::size_t index, FieldTrial& trial,
                      PredictorChooser::Finding& finding) const {
        const std::size_t end = std::min(fields_.size(), index + search_reach + 1);
        for (std::size_t i = index - std::min(index, search_reach); i < end; ++i) {
            if (fields_[i].kind != fields_[index].kind) continue;
            for (const Prediction how : {Prediction::copy_old, Prediction::copy_new}) {
                const Predictor copy{how, fields_[i]};
                if (can_use(index, copy) && trial.offer(copy)) finding.link = copy;
            }
            for (const Prediction how : {Prediction::add_old, Prediction::add_new}) {
                Predictor sum{how, fields_[i]};
                if (can_use(index, sum) && trial.offer_fitted(sum)) finding.link = sum;
            }
        }
    }

    std::span<const NumberField> fields_;
    std::span<const ColumnValues> columns_;
    /// None for a field that has not changed.
    std::vector<std::optional<Predictor>> chosen_;
};

} // namespace

std::vector<PredictorChooser::Choice>
PredictorChooser::choose(std::uint64_t shape, std::span<const NumberField> fields,
                         std::span<const ColumnValues> columns) {
    if (findings_.size() > most_findings) findings_.clear();
    RangeChoices choices(fields, columns);
    for (std::size_t i = 0; i < fields.size(); ++i) {
        const ColumnValues& column = columns[fields[i].column];
        if (column.before_last == nullptr) continue;
        choices.choose(i, [&]() -> Finding& {
            return findings_[{shape, fields[i].column, fields[i].offset}];
        });
    }
    return std::move(choices).in_order();
}

} // namespace stele::detail
