#include "transform/merge/conflict_log.hpp"

#include "schema/field_path.hpp"
#include "snapshot/pages/hash.hpp"
#include "transform/diff/keys.hpp"
#include "transform/patch/patch.hpp"

#include <stele/show.hpp>

#include <algorithm>

namespace stele::detail {

const Conflict& ConflictLog::record(Conflict conflict) {
    conflict.id = to_hex(hash_text([&](TextOut& facts) {
        facts.text =
            cat(to_string(conflict.kind), " ", conflict.entity, " ", to_string(conflict.role), " ",
                conflict.target, "\n", conflict.type, "\n", conflict.field);
        for (const auto* value : {&conflict.base, &conflict.ours, &conflict.theirs}) {
            facts.text += '\n';
            if (*value) facts.json(**value);
        }
        for (const Entity entity : conflict.despawned) facts.text += cat(" ", entity);
    }));
    if (const auto given = options_.decisions.find(conflict.id);
        given != options_.decisions.end()) {
        conflict.decision = given->second;
    } else if (options_.prefer) {
        conflict.decision = *options_.prefer;
    }
    return outcome_.conflicts.emplace_back(std::move(conflict));
}

Side ConflictLog::decide(Conflict conflict) {
    const Conflict& recorded = record(std::move(conflict));
    const Decision decision = recorded.decision.value_or(Side::ours);
    if (const Side* side = std::get_if<Side>(&decision)) return *side;
    bad_decision_ =
        invalid("the conflict ", recorded.id, " takes a side, and no value: ", recorded.problem);
    return Side::ours;
}

std::optional<Value> ConflictLog::decide_value(Conflict conflict, const Type& type) {
    if (!options_.keys.empty() && is_dead_handle(conflict.ours, worlds_.ours) &&
        is_dead_handle(conflict.theirs, worlds_.theirs)) {
        return conflict.ours;
    }
    const auto text = [&](const Value& value, Side side) {
        const bool handle = value.kind() == Value::Kind::entity && value.as_entity();
        return handle ? name(value.as_entity(), side) : abbreviate(value, 120);
    };
    const std::string what = conflict.target
                                 ? cat(conflict.type, " -> ", name(conflict.target),
                                       conflict.field.empty() ? "" : ": ", conflict.field)
                                 : join_path(conflict.type, conflict.field);
    const Side remover = conflict.ours ? Side::theirs : Side::ours;
    conflict.problem = cat(
        conflict.entity ? address(conflict.entity) : "resources", ": ",
        !conflict.ours || !conflict.theirs ? cat(to_string(remover), " removed ", what, ", but ",
                                                 to_string(other_than(remover)), " changed it")
        : conflict.base
            ? cat("both sides changed ", what, ", which was ", text(*conflict.base, Side::ours))
            : cat("both sides added ", what, ", with different values"));
    conflict.if_ours =
        conflict.ours ? "it becomes " + text(*conflict.ours, Side::ours) : "it is removed";
    conflict.if_theirs =
        conflict.theirs ? "it becomes " + text(*conflict.theirs, Side::theirs) : "it is removed";

    const Conflict& recorded = record(std::move(conflict));
    const Decision decision = recorded.decision.value_or(Side::ours);
    if (const Side* side = std::get_if<Side>(&decision)) {
        return *side == Side::ours ? recorded.ours : recorded.theirs;
    }
    Room room(options_.limits);
    const Result<Value> own = typed(type, std::get<Value>(decision), room,
                                    join_path(recorded.type, recorded.field), recorded.entity);
    if (own) return *own;
    bad_decision_ = own.error().within("the value chosen for the conflict " + recorded.id);
    return recorded.ours;
}

void ConflictLog::renumbered(Side side, Entity from, Entity to) {
    const auto earlier = moved_.find({side, from});
    if (earlier == moved_.end()) return outcome_.renumbered.push_back({side, from, to});
    outcome_.renumbered[earlier->second].to = to;
}

void ConflictLog::settle_ids() {
    moved_.clear();
    for (std::size_t i = 0; i < outcome_.renumbered.size(); ++i) {
        moved_[{outcome_.renumbered[i].side, outcome_.renumbered[i].to}] = i;
    }
}

const Snapshot& ConflictLog::home_of(Entity entity, Side side) const {
    return worlds_[side].alive(entity)  ? worlds_[side]
           : worlds_.base.alive(entity) ? worlds_.base
                                        : worlds_[other_than(side)];
}

std::string ConflictLog::name(Entity entity, Side side) const {
    return label(home_of(entity, side), entity);
}

std::string ConflictLog::address(Entity entity, Side side) const {
    const Snapshot& world = worlds_.base.alive(entity) ? worlds_.base : home_of(entity, side);
    for (const Declaration* type : world.types(entity)) {
        if (type->options.exclusive && type->options.on_target_despawn == Cleanup::cascade) {
            return cat(name(entity, side), " in ",
                       name(world.pairs(type->name, entity)[0].target, side));
        }
    }
    return name(entity, side);
}

std::string ConflictLog::names(const Entities& entities) const {
    constexpr std::size_t most = 8;
    std::string text;
    for (std::size_t i = 0; i < std::min(entities.size(), most); ++i) {
        text += cat(i == 0 ? "" : ", ", name(entities[i]));
    }
    return entities.size() > most ? cat(text, " and ", entities.size() - most, " more") : text;
}

Result<Merge> ConflictLog::finish(const Snapshot& world) {
    if (bad_decision_) return *bad_decision_;
    const auto used = std::ranges::count_if(outcome_.conflicts, [&](const Conflict& one) {
        return options_.decisions.contains(one.id);
    });
    if (const auto unused = std::ssize(options_.decisions) - used; unused > 0) {
        notice(cat(unused, " of the choices ", unused == 1 ? "is" : "are",
                   " for no conflict of this merge"));
    }
    if (std::ranges::all_of(outcome_.conflicts,
                            [](const Conflict& one) { return one.decision.has_value(); })) {
        outcome_.world = world;
    }
    return std::move(outcome_);
}

} // namespace stele::detail
