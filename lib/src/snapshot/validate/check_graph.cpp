// That a state's ids, free slots and pairs agree.
#include "snapshot/index/slot_index.hpp"
#include "snapshot/validate/pair_rules.hpp"
#include "snapshot/validate/slot_states.hpp"
#include "snapshot/validate/source_lists.hpp"
#include "snapshot/validate/validate.hpp"

namespace stele::detail {
namespace {

/// Checks the pairs of one relation.
///
/// Most lists of sources ascend by slot, since that is the order in which entities are made. One
/// pass shows that those are whole: each pair names the one that came last before it. Only the
/// others have to be linked up and walked.
class PairChecker {
  public:
    PairChecker(const State& state, const Declaration& relation, SlotStates& slots)
        : relation_(relation), slots_(slots),
          pairs_(column_of(state.find(SectionKind::pairs, relation.name))),
          // In proportion to the pairs, or many small relations would cost the whole world each.
          ends_(pairs_.rows() >= dense_slots(state) / 64 ? dense_slots(state) : 0) {}

    /// A source has its relation's marker, and nothing else has. So each entity in the tables that
    /// have it gets a mark, and its first pair takes that away.
    Result<void> check(std::span<const Section* const> marked) {
        for (const Section* table : marked) {
            unclaimed_ += table->rows();
            each_head<Entity>(table->columns[0], [&](Entity id) { slots_.mark(id); });
        }
        Result<void> outcome;
        pairs_.each_range([&](std::uint32_t, const Range& range) {
            for (const Leaf& leaf : range.leaves) {
                if (outcome) outcome = check_page(*leaf.page);
            }
        });
        STELE_TRY(outcome);
        if (!ascending_) STELE_TRY(check_other_lists());
        if (unclaimed_ == 0) return {};
        return invalid("a table of sources of ", relation_.name, " holds an entity with no pair");
    }

  private:
    /// Stands for the last source of a list that does not ascend.
    static constexpr std::uint32_t tangled = PairHead::detached;

    STELE_DETAIL_NOINLINE Result<void> check_page(const Page& page) {
        const std::size_t stride = page.stride;
        const std::byte* row = page.data.get();
        const std::byte* const end = row + page.row_bytes();
        const auto target_of = [](const std::byte* at) {
            return load_as<Entity>(at + offsetof(PairHead, target));
        };
        const std::byte* ahead = row;
        const auto prefetch = [&] {
            slots_.prefetch(target_of(ahead));
            ends_.prefetch(target_of(ahead).index());
            ahead += stride;
        };
        for (std::size_t i = 0; i < rows_ahead && ahead != end; ++i) prefetch();

        const RelationOptions& options = relation_.options;
        PairHead last = last_;
        std::size_t sources = 0;
        bool ascending = true;
        for (; row != end; row += stride) {
            if (ahead != end) prefetch();
            const PairHead pair{load_as<Entity>(row), target_of(row),
                                load_as<std::uint32_t>(row + offsetof(PairHead, previous))};
            if (!pair.source || pair.source != last.source) {
                if (!slots_.unmark(pair.source)) {
                    return pair_error(relation_, PairFlaw::unmarked, load_as<PairHead>(row), {});
                }
                ++sources;
            }
            if (const PairFlaw flaw = pair_flaw(options, pair, last, slots_);
                flaw != PairFlaw::none) {
                return pair_error(relation_, flaw, load_as<PairHead>(row), {{}, last.target});
            }
            last = {pair.source, pair.target};
            if (pair.previous == PairHead::detached) {
                ascending = false;
                continue;
            }
            std::uint32_t& list_end = ends_[pair.target.index()];
            const bool follows = list_end == pair.previous && list_end != pair.source.index();
            list_end = follows ? pair.source.index() : tangled;
            ascending = ascending && follows;
        }
        last_ = last;
        unclaimed_ -= sources;
        ascending_ = ascending_ && ascending;
        return {};
    }

    [[nodiscard]] Result<void> check_other_lists() const {
        std::vector<PairHead> rest;
        each_head<PairHead>(pairs_, [&](const PairHead& pair) {
            if (pair.previous == PairHead::detached || ends_.get(pair.target.index()) == tangled) {
                rest.push_back(pair);
            }
        });
        STELE_TRY(check_source_lists(std::move(rest), relation_.name));
        return {};
    }

    const Declaration& relation_;
    SlotStates& slots_;
    Column pairs_;
    /// By target: its last source so far.
    SlotMap<std::uint32_t> ends_;
    PairHead last_;
    /// The entities with the marker that have shown no pair yet.
    std::size_t unclaimed_ = 0;
    bool ascending_ = true;
};

} // namespace

Result<void> check_graph(const State& state) {
    STELE_LET(SlotStates slots, SlotStates::of(state));
    std::map<std::string_view, std::vector<const Section*>> marked;
    for (const SectionRef& section : state.sections) {
        if (section->shape->kind != SectionKind::table) continue;
        for (const DeclarationRef& type : section->shape->types) {
            if (type->role == Role::relation) marked[type->name].push_back(section.get());
        }
    }
    for (const Declaration* relation : state.schema->declarations(Role::relation)) {
        STELE_TRY(PairChecker(state, *relation, slots).check(marked[relation->name]));
    }
    return {};
}

} // namespace stele::detail
