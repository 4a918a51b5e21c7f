// That a state's ids, free slots and pairs agree.
#include "snapshot/index/slot_index.hpp"
#include "snapshot/index/source_lists.hpp"
#include "snapshot/validate/pair_rules.hpp"
#include "snapshot/validate/validate.hpp"

namespace stele::detail {
namespace {

/// Checks the pairs of one relation after another.
///
/// Most lists of sources ascend by slot, since that is the order in which entities are made. One
/// pass shows that those are whole: each pair names the one that came last before it. Only the
/// others have to be linked up and walked.
class PairChecker {
  public:
    PairChecker(const State& state, const SlotIndex& places)
        : state_(state), places_(places), marked_for_(state.sections.size() + 1) {}

    /// A source has its relation's marker, and nothing else has. `marked` numbers the tables that
    /// have it, as `SlotIndex` does.
    Result<void> check(const Declaration& relation, std::span<const std::uint32_t> marked) {
        relation_ = &relation;
        slots_ = &places_.slots_of(relation.options.aspect);
        last_ = {};
        unclaimed_ = 0;
        for (const std::uint32_t number : marked) {
            unclaimed_ += state_.sections[number - 1]->rows();
            marked_for_[number] = &relation;
        }
        if (const Section* pairs = state_.find(SectionKind::pairs, relation.name)) {
            STELE_TRY(check_pairs(pairs->columns[0]));
        }
        if (unclaimed_ == 0) return {};
        return invalid("a table of sources of ", relation.name, " holds an entity with no pair");
    }

  private:
    /// Stands for the last source of a list that does not ascend.
    static constexpr std::uint32_t tangled = PairHead::detached;

    Result<void> check_pairs(const Column& pairs) {
        // In proportion to the pairs, or many small relations would cost the whole world each.
        const std::size_t slots = dense_slots(state_);
        SlotMap<std::uint32_t> ends(pairs.rows() >= slots / 64 ? slots : 0);
        bool ascending = true;
        Result<void> outcome;
        each_head_while<PairHead>(pairs, [&](const PairHead& pair, const PairHead& later) {
            places_.prefetch(later.target);
            ends.prefetch(later.target.index());
            if (const PairFlaw flaw = flaw_of(pair); flaw != PairFlaw::none) {
                outcome = pair_error(*relation_, flaw, pair, last_);
                return false;
            }
            last_ = pair;
            if (pair.previous == PairHead::detached) {
                ascending = false;
                return true;
            }
            std::uint32_t& end = ends[pair.target.index()];
            const bool follows = end == pair.previous && end != pair.source.index();
            end = follows ? pair.source.index() : tangled;
            ascending = ascending && follows;
            return true;
        });
        if (!outcome || ascending) return outcome;

        std::vector<PairHead> rest;
        each_head<PairHead>(pairs, [&](const PairHead& pair) {
            if (pair.previous == PairHead::detached || ends.get(pair.target.index()) == tangled) {
                rest.push_back(pair);
            }
        });
        STELE_TRY(SourceLists::of(std::move(rest), relation_->name));
        return {};
    }

    STELE_DETAIL_INLINE PairFlaw flaw_of(const PairHead& pair) {
        if (!pair.source || pair.source != last_.source) {
            if (marked_for_[SlotIndex::find_in(*slots_, pair.source).section] != relation_) {
                return PairFlaw::unmarked;
            }
            --unclaimed_;
        }
        return pair_flaw(relation_->options, pair, last_, places_);
    }

    const State& state_;
    const SlotIndex& places_;
    /// By the number of a table: the last relation checked whose marker it has.
    std::vector<const Declaration*> marked_for_;

    const Declaration* relation_ = nullptr;
    const SlotMap<SlotIndex::Place>* slots_ = nullptr;
    PairHead last_;
    /// The entities with the marker that have shown no pair yet.
    std::size_t unclaimed_ = 0;
};

} // namespace

Result<void> check_graph(const State& state) {
    STELE_LET(const SlotIndex places, SlotIndex::of(state));
    std::map<std::string_view, std::vector<std::uint32_t>> marked;
    for (std::uint32_t i = 0; i < state.sections.size(); ++i) {
        const Shape& shape = *state.sections[i]->shape;
        if (shape.kind != SectionKind::table) continue;
        for (const DeclarationRef& type : shape.types) {
            if (type->role == Role::relation) marked[type->name].push_back(i + 1);
        }
    }
    PairChecker pairs(state, places);
    for (const Declaration* relation : state.schema->declarations(Role::relation)) {
        STELE_TRY(pairs.check(*relation, marked[relation->name]));
    }
    return {};
}

} // namespace stele::detail
