// The pairs of one relation in a commit.
//
// Each pair names the source before it in its target's list. So when a target gains or loses a
// pair, or its slot changes, all its pairs are read, checked and linked again. A page in which
// nothing changes is shared without being taken apart.
#include "snapshot/edit/commit.hpp"
#include "snapshot/edit/order.hpp"
#include "snapshot/pages/pair_pages.hpp"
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
            copy(range, {range.done, range.base.size()});
            if (!any_affected_) continue;
            for (Piece& piece : range.pieces) {
                if (piece.leaf != no_leaf && is_affected(range.base.leaves()[piece.leaf])) {
                    const std::size_t leaf = std::exchange(piece.leaf, no_leaf);
                    read(range, leaf, {0, range.base.leaves()[leaf].page->rows}, piece.rows);
                }
                for (Row& row : piece.rows) {
                    if (affected_.get(row.head.target.index())) relinked.push_back(&row);
                }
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
    /// A whole leaf of the base, or else rows.
    struct Piece {
        std::size_t leaf = no_leaf;
        std::vector<Row> rows{};
    };
    struct OpenRange {
        PairRows base;
        /// By leaf, once it has been read.
        std::vector<std::vector<Cell>> cells{};
        /// How many of the base's rows have been copied or replaced.
        std::size_t done = 0;
        std::vector<Piece> pieces{};

        std::vector<Row>& last_rows() {
            if (pieces.empty() || pieces.back().leaf != no_leaf) pieces.emplace_back();
            return pieces.back().rows;
        }
    };
    using Stretch = PairRows::Stretch;

    void affect(std::uint32_t target) { affected_[target] = any_affected_ = true; }

    [[nodiscard]] bool is_affected(const Leaf& leaf) const {
        for (std::size_t i = 0; i < leaf.page->rows; ++i) {
            if (affected_.get(pair_in(leaf, i).target.index())) return true;
        }
        return false;
    }

    OpenRange& open(std::uint32_t index) {
        auto found = ranges_.find(index);
        if (found == ranges_.end()) {
            found =
                ranges_.emplace(index, OpenRange{PairRows(leaves_of(before_.range(index).get()))})
                    .first;
            found->second.cells.resize(found->second.base.leaves().size());
        }
        return found->second;
    }

    /// Appends rows of one leaf, except those of the despawned.
    void read(OpenRange& range, std::size_t leaf, Stretch rows, std::vector<Row>& out) const {
        std::vector<Cell>& cells = range.cells[leaf];
        if (cells.empty()) cells = cells_of(range.base.leaves()[leaf], old_->shape->columns[0].row);
        for (std::size_t i = rows.first; i < rows.end; ++i) {
            const auto head = load_as<PairHead>(cells[i].row);
            if (!commit_.slots.is_touched(head.source.index())) {
                out.push_back({head, payload_of(cells[i])});
            }
        }
    }

    /// A leaf with a despawned source's pair is read later, since that pair's target is affected.
    void copy(OpenRange& range, Stretch rows) const {
        range.base.each_part(rows, [&](std::size_t leaf, std::size_t first, std::size_t end) {
            if (end - first == range.base.leaves()[leaf].page->rows) {
                range.pieces.push_back({leaf});
            } else {
                read(range, leaf, {first, end}, range.last_rows());
            }
        });
    }

    /// Those of a source's pairs in the base that it does not keep.
    static std::vector<PairHead> replaced(const PairRows& base, Stretch own,
                                          std::span<const Edit* const> values) {
        std::vector<Stretch> kept{{own.end, own.end}};
        for (const Edit* edit : values) {
            if (edit->kept != 0) kept.push_back(rows_kept(own, *edit));
        }
        std::ranges::sort(kept, {}, &Stretch::first);
        std::vector<PairHead> heads;
        std::size_t row = own.first;
        for (const Stretch& run : kept) {
            for (; row < run.first; ++row) heads.push_back(base.head(row));
            row = run.end;
        }
        return heads;
    }
    static Stretch rows_kept(Stretch own, const Edit& edit) {
        return {own.first + edit.at, own.first + edit.at + edit.kept};
    }

    void replace(Entity source, std::span<const Edit* const> values) {
        OpenRange& range = open(static_cast<std::uint32_t>(source.index() / page_rows));
        const Stretch own = range.base.of(source);
        copy(range, {std::exchange(range.done, own.end), own.first});
        const std::vector<PairHead> old = replaced(range.base, own, values);
        Entities given;
        for (const Edit* edit : values) {
            if (edit->kept == 0) given.push_back(edit->target);
        }
        const bool only_payloads = !commit_.slots.is_touched(source.index()) &&
                                   std::ranges::equal(old, given, {}, &PairHead::target);
        auto same = old.begin();
        for (const Edit* edit : values) {
            if (edit->kept != 0) {
                copy(range, rows_kept(own, *edit));
            } else {
                range.last_rows().push_back(
                    {only_payloads ? *same++ : PairHead{source, edit->target}, type_.cell(*edit)});
            }
        }
        if (only_payloads) return;
        for (const PairHead& pair : old) affect(pair.target.index());
        for (const Entity target : given) affect(target.index());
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
        before_.each_range([&](std::uint32_t index, const Range& range) {
            const auto affected = [&](const Leaf& leaf) { return is_affected(leaf); };
            if (!ranges_.contains(index) && std::ranges::any_of(range.leaves, affected)) {
                open(index);
            }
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

    [[nodiscard]] RangeRef joined(const OpenRange& range, const Type& row_type,
                                  const RangeRef& previous) const {
        std::vector<const Row*> rows;
        const auto write_rows = [&](const RangeRef& shared) {
            const auto write = [&](RowWriter& out, std::size_t i, std::size_t at) {
                store_as(out.at(at), rows[i]->head);
                if (relation_.type.is_tag()) return;
                out.copy(at + sizeof(PairHead), relation_.type, rows[i]->payload);
            };
            return write_range(rows.size(), row_type, Keying::by_slot, shared, write);
        };
        std::vector<Leaf> leaves;
        const auto flush = [&] {
            if (rows.empty()) return;
            const RangeRef made = write_rows(nullptr);
            leaves.insert(leaves.end(), made->leaves.begin(), made->leaves.end());
            rows.clear();
        };
        for (const Piece& piece : range.pieces) {
            for (const Row& row : piece.rows) rows.push_back(&row);
            if (piece.leaf == no_leaf) continue;
            flush();
            leaves.push_back(range.base.leaves()[piece.leaf]);
        }
        if (leaves.empty()) return write_rows(previous);
        flush();
        return recut(leaves, row_type, previous);
    }

    [[nodiscard]] Column column() const {
        const Type row_type = ranges_.empty() ? Type() : pair_row(relation_.type);
        std::vector<Column::Update> updates;
        updates.reserve(ranges_.size());
        for (const auto& [index, range] : ranges_) {
            updates.push_back({index, joined(range, row_type, before_.range(index))});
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
