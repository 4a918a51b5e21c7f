// The rules for one pair, for the validator and the editor alike.
#pragma once

#include "snapshot/pages/state.hpp"

namespace stele::detail {

enum class PairFlaw : std::uint8_t {
    none,
    unmarked,
    second,
    no_target,
    own_target,
    dead,
    unborn,
    disputed
};

/// `last` is the pair before it in the column. `slots` has `alive` and `generation`, as a
/// `SlotIndex` does.
template <class Slots>
STELE_DETAIL_INLINE PairFlaw pair_flaw(const RelationOptions& options, const PairHead& pair,
                                       const PairHead& last, const Slots& slots) {
    if (options.exclusive && pair.source == last.source) return PairFlaw::second;
    if (!pair.target) return PairFlaw::no_target;
    if (pair.source == pair.target && !options.allow_self) return PairFlaw::own_target;
    const bool alive = slots.alive(pair.target);
    if (!alive && options.on_target_despawn != Cleanup::ignore) return PairFlaw::dead;
    if (!alive && pair.target.generation() >= slots.generation(pair.target.index())) {
        return PairFlaw::unborn;
    }
    return alive == (pair.previous == PairHead::detached) ? PairFlaw::disputed : PairFlaw::none;
}

STELE_DETAIL_NOINLINE inline Error pair_error(const Declaration& relation, PairFlaw flaw,
                                              PairHead pair, PairHead last) {
    const auto fault = [&](const auto&... parts) {
        return invalid(relation.name, " of ", pair.source, ": ", parts...);
    };
    switch (flaw) {
    case PairFlaw::unmarked: return fault("the source is not in a table of sources");
    case PairFlaw::second:
        return fault("the relation is exclusive, but has both ", last.target, " and ", pair.target,
                     " as targets");
    case PairFlaw::no_target: return fault("the target is null");
    case PairFlaw::own_target: return fault("it is its own target, which needs allow_self");
    case PairFlaw::dead: return fault("the target ", pair.target, " is not alive");
    case PairFlaw::unborn:
        return fault("the target ", pair.target,
                     " has not lived yet: its slot is at an earlier generation");
    default: return fault("the sources of ", pair.target, " disagree with it");
    }
}

} // namespace stele::detail
