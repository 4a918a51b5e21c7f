// Each part of a plan gives a set of entities, and `and`, `or` and `not` combine the sets.
#include "transform/condition/evaluate.hpp"

#include "transform/condition/scan.hpp"

#include <algorithm>
#include <iterator>

namespace stele::detail::conditions {
namespace {

/// A set that can be turned inside out at no cost, so that `not` need not list the whole world.
struct Matches {
    /// Ascending.
    Entities listed{};
    /// Whether it is all but those.
    bool inverted = false;

    [[nodiscard]] bool contains(Entity entity) const {
        return std::ranges::binary_search(listed, entity) != inverted;
    }
    [[nodiscard]] bool is_empty() const { return listed.empty() && !inverted; }
};

Matches inverse(Matches matches) { return {std::move(matches.listed), !matches.inverted}; }

Matches intersection(const Matches& a, const Matches& b) {
    Matches both{{}, a.inverted && b.inverted};
    const auto out = std::back_inserter(both.listed);
    if (both.inverted) {
        std::ranges::set_union(a.listed, b.listed, out);
    } else if (a.inverted) {
        std::ranges::set_difference(b.listed, a.listed, out);
    } else if (b.inverted) {
        std::ranges::set_difference(a.listed, b.listed, out);
    } else {
        std::ranges::set_intersection(a.listed, b.listed, out);
    }
    return both;
}

using VisitEntity = FunctionRef<void(Entity)>;
/// Visits those that a plan is asked about: the living, or the far ends of a relation's pairs.
using EachCandidate = FunctionRef<void(VisitEntity)>;

Matches matches_of(Plan& plan, const State& state, EachCandidate each_candidate);

Matches candidates_where(EachCandidate each_candidate, FunctionRef<bool(Entity)> is_wanted) {
    Matches matches;
    each_candidate([&](Entity entity) {
        if (is_wanted(entity)) matches.listed.push_back(entity);
    });
    sort_distinct(matches.listed);
    return matches;
}

Matches across_pairs(Plan& plan, const State& state) {
    const bool forward = plan.kind == Plan::Kind::to_target;
    const Entity PairHead::*near_end = forward ? &PairHead::source : &PairHead::target;
    const Entity PairHead::*far_end = forward ? &PairHead::target : &PairHead::source;
    const Column pairs = column_of(state.find(*plan.type));
    const Matches ends = matches_of(plan.operands[0], state, [&](VisitEntity visit) {
        each_head<PairHead>(pairs, [&](const PairHead& pair) { visit(pair.*far_end); });
    });
    Matches matches;
    if (ends.is_empty()) return matches;
    each_head<PairHead>(pairs, [&](const PairHead& pair) {
        const bool alive = forward || pair.previous != PairHead::detached;
        if (alive && ends.contains(pair.*far_end)) matches.listed.push_back(pair.*near_end);
    });
    sort_distinct(matches.listed);
    return matches;
}

Matches matches_of(Plan& plan, const State& state, EachCandidate each_candidate) {
    switch (plan.kind) {
    case Plan::Kind::all:
    case Plan::Kind::any: {
        // `a or b` is `not (not a and not b)`.
        const auto turned = [&](Matches matches) {
            return plan.kind == Plan::Kind::any ? inverse(std::move(matches)) : std::move(matches);
        };
        Matches all{{}, true};
        for (Plan& operand : plan.operands) {
            if (all.is_empty()) break;
            const Matches next = turned(matches_of(operand, state, each_candidate));
            if (!next.inverted || !next.listed.empty()) all = intersection(all, next);
        }
        return turned(std::move(all));
    }
    case Plan::Kind::negation: return inverse(matches_of(plan.operands[0], state, each_candidate));
    case Plan::Kind::id:
        return candidates_where(each_candidate, [&](Entity one) { return plan.id.matches(one); });
    case Plan::Kind::scan: return {scan(plan, state)};
    case Plan::Kind::resource: return {{}, resource_passes(plan, state)};
    default: return across_pairs(plan, state);
    }
}

bool is_about_entities(const Plan& plan) {
    if (plan.kind > Plan::Kind::negation) return plan.kind != Plan::Kind::resource;
    // Text that no type can hold has no operands.
    return plan.operands.empty() || std::ranges::any_of(plan.operands, is_about_entities);
}

/// What the resources make of a plan whatever its other terms give; nothing if that depends on
/// them.
std::optional<bool> settled(const Plan& plan, const State& state) {
    if (plan.kind == Plan::Kind::resource) return resource_passes(plan, state);
    if (plan.kind > Plan::Kind::negation || plan.operands.empty()) return std::nullopt;
    if (plan.kind == Plan::Kind::negation) {
        const std::optional<bool> inner = settled(plan.operands[0], state);
        return inner ? std::optional(!*inner) : std::nullopt;
    }
    const bool decisive = plan.kind == Plan::Kind::any;
    std::optional<bool> outcome = !decisive;
    for (const Plan& operand : plan.operands) {
        const std::optional<bool> one = settled(operand, state);
        if (one == decisive) return one;
        if (!one) outcome.reset();
    }
    return outcome;
}

} // namespace

Condition::Found evaluate(Plan& plan, const State& state, std::span<const Entity> among) {
    const std::optional<bool> by_resources = settled(plan, state);
    if (by_resources == false || !is_about_entities(plan)) return {{}, *by_resources};

    const auto each_living = [&](VisitEntity visit) {
        for (const SectionRef& section : state.sections) {
            if (section->shape->is_main_table()) each_head<Entity>(section->columns[0], visit);
        }
    };
    Matches matches = matches_of(plan, state, each_living);
    if (matches.inverted) {
        matches = intersection(candidates_where(each_living, [](Entity) { return true; }), matches);
    }
    if (!among.empty()) {
        Matches allowed{{among.begin(), among.end()}};
        sort_distinct(allowed.listed);
        matches = intersection(matches, allowed);
    }
    const bool holds = by_resources == true || !matches.listed.empty();
    return {std::move(matches.listed), holds};
}

} // namespace stele::detail::conditions
