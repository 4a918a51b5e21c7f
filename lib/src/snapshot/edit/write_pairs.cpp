// The pairs of one relation in a commit.
//
// Each pair names the source before it in its target's list. So when a target gains or loses a
// pair, or its slot changes, all its pairs are read, checked and linked again.
#include "snapshot/edit/commit.hpp"
#include "snapshot/edit/order.hpp"
#include "snapshot/validate/pair_rules.hpp"

namespace stele::detail {
namespace {

class PairWriter {
  public:
    PairWriter(Commit& commit, const TypeEdits& type)
        : commit_(commit), type_(type), relation_(*type.type),
          old_(type.kept == nullptr ? nullptr : commit.base.find(*type.kept)),
          before_(column_of(old_)) {}

    Result<void> write() {
        STELE_TRY(commit_.each_owner(type_, [&](Entity source, auto values) {
            replace(source, values);
            return Result<void>();
        }));
        if (old_ != nullptr) read_affected();
        std::vector<Row*> relinked;
        for (auto& [index, range] : ranges_) {
            finish(range);
            for (Row& row : range.rows) {
                if (affected_.get(row.head.target.index())) relinked.push_back(&row);
            }
        }
        STELE_TRY(check(relinked));
        STELE_TRY(relink(relinked));
        commit_.add(SectionKind::pairs, std::array{&type_}, {column()}, old_);
        return {};
    }

  private:
    struct Row {
        PairHead head;
        Cell payload;
    };
    struct OpenRange {
        /// The base's rows that have not been copied or dropped yet, last first.
        std::vector<Row> unread;
        std::vector<Row> rows;
    };

    void affect(std::uint32_t target) { affected_[target] = any_affected_ = true; }

    OpenRange& open(std::uint32_t slot) {
        const auto [entry, fresh] =
            ranges_.try_emplace(static_cast<std::uint32_t>(slot / page_rows));
        if (fresh && old_ != nullptr) {
            for (const Cell cell :
                 cells_of(before_.range(entry->first).get(), old_->shape->columns[0].row)) {
                entry->second.unread.push_back({load_as<PairHead>(cell.row), payload_of(cell)});
            }
            std::ranges::reverse(entry->second.unread);
        }
        return entry->second;
    }

    /// Copies the base's rows of the slots before `end`, except those of the despawned.
    void finish(OpenRange& range, std::uint32_t end = UINT32_MAX) const {
        for (; !range.unread.empty() && range.unread.back().head.source.index() < end;
             range.unread.pop_back()) {
            const Row& row = range.unread.back();
            if (!commit_.slots.is_touched(row.head.source.index())) range.rows.push_back(row);
        }
    }

    void replace(Entity source, std::span<const Edit* const> values) {
        OpenRange& range = open(source.index());
        finish(range, source.index());
        std::vector<PairHead> old;
        for (; !range.unread.empty() && range.unread.back().head.source == source;
             range.unread.pop_back()) {
            old.push_back(range.unread.back().head);
        }
        const bool only_payloads =
            !commit_.slots.is_touched(source.index()) &&
            std::ranges::equal(old, values, {}, &PairHead::target, &Edit::target);
        for (std::size_t i = 0; i < values.size(); ++i) {
            range.rows.push_back({only_payloads ? old[i] : PairHead{source, values[i]->target},
                                  type_.cell(*values[i])});
        }
        if (only_payloads) return;
        for (const PairHead& pair : old) affect(pair.target.index());
        for (const Edit* pair : values) affect(pair->target.index());
    }

    /// Opens the ranges of despawned sources, and all that have a pair with an affected target.
    void read_affected() {
        const SlotEdits& slots = commit_.slots;
        // A slot that was free can matter only to a pair with a dead target.
        const bool keeps_dead = relation_.options.on_target_despawn == Cleanup::ignore;
        if (keeps_dead ? !slots.touched().empty() : !slots.despawned().empty()) {
            each_head<PairHead>(before_, [&](const PairHead& pair) {
                if (slots.is_touched(pair.source.index()) ||
                    slots.is_touched(pair.target.index())) {
                    affect(pair.target.index());
                }
            });
        }
        for (const Entity target : type_.reordered) affect(target.index());
        if (!any_affected_) return;
        each_head<PairHead>(before_, [&](const PairHead& pair) {
            if (affected_.get(pair.target.index())) open(pair.source.index());
        });
    }

    Result<void> check(std::span<Row* const> rows) {
        PairHead last;
        for (Row* row : rows) {
            PairHead& pair = row->head;
            const bool alive = commit_.alive(pair.target);
            pair.previous = alive ? 0 : PairHead::detached;
            // The check of the column refuses that.
            if (pair.target.is_local()) continue;
            if (!alive && pair.target) commit_.keep_dead(pair.target);
            const PairFlaw flaw = pair_flaw(relation_.options, pair, last, commit_);
            if (flaw != PairFlaw::none) return pair_error(relation_, flaw, pair, last);
            last = pair;
        }
        return {};
    }

    Result<void> relink(std::vector<Row*>& rows) const {
        std::ranges::stable_sort(rows, {}, [](const Row* row) { return row->head.target; });
        const auto source_of = [](const Row* row) { return row->head.source; };
        for (auto first = rows.begin(), end = first; first != rows.end(); first = end) {
            const Entity target = (*first)->head.target;
            Entities sources;
            for (; end != rows.end() && (*end)->head.target == target; ++end) {
                sources.push_back(source_of(*end));
            }
            if (const auto twice = std::ranges::adjacent_find(sources); twice != sources.end()) {
                return invalid(relation_.name, " of ", *twice, " lists the target ", target,
                               " twice");
            }
            if (sources.size() == 1 || !commit_.alive(target)) continue;
            const auto& order = commit_.editor.order_sources;
            std::uint32_t previous = 0;
            for (Row* row :
                 put_first(std::vector(first, end),
                           order ? order(relation_, target, sources) : Entities(), source_of)) {
                row->head.previous = std::exchange(previous, row->head.source.index());
            }
        }
        return {};
    }

    [[nodiscard]] Column column() const {
        const Type row_type = ranges_.empty() ? Type() : pair_row(relation_.type);
        std::vector<Column::Update> updates;
        for (const auto& entry : ranges_) {
            const std::vector<Row>& rows = entry.second.rows;
            const auto write = [&](RowWriter& out, std::size_t i, std::size_t at) {
                store_as(out.at(at), rows[i].head);
                if (relation_.type.is_tag()) return;
                out.copy(at + sizeof(PairHead), relation_.type, rows[i].payload);
            };
            updates.push_back({entry.first, write_range(rows.size(), row_type, Keying::by_slot,
                                                        before_.range(entry.first), write)});
        }
        return before_.with(updates);
    }

    Commit& commit_;
    const TypeEdits& type_;
    const Declaration& relation_;
    const Section* old_;
    Column before_;
    std::map<std::uint32_t, OpenRange> ranges_;
    /// By the slot of a target: whether its pairs are linked again.
    SlotMap<bool> affected_;
    bool any_affected_ = false;
};

} // namespace

Result<void> write_pairs(Commit& commit, const TypeEdits& relation) {
    return PairWriter(commit, relation).write();
}

} // namespace stele::detail
