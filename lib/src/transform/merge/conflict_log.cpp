#include "transform/merge/conflict_log.hpp"

#include "schema/field_path.hpp"
#include "snapshot/pages/hash.hpp"
#include "transform/diff/keys.hpp"
#include "transform/merge/differences.hpp"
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

Side ConflictLog::chosen_side(const Conflict& recorded) {
    const Decision decision = recorded.decision.value_or(Side::ours);
    if (const Side* side = std::get_if<Side>(&decision)) return *side;
    bad_decision_ = invalid(
        "the conflict ", recorded.id, " takes a side, and ",
        std::holds_alternative<Both>(decision) ? "not both: " : "no value: ", recorded.problem);
    return Side::ours;
}

std::optional<Value> ConflictLog::chosen_value(const Conflict& recorded, const Type& type) {
    const Value* given = recorded.decision ? std::get_if<Value>(&*recorded.decision) : nullptr;
    if (given == nullptr) {
        return chosen_side(recorded) == Side::ours ? recorded.ours : recorded.theirs;
    }
    Room room(options_.limits);
    const Result<Value> own =
        typed(type, *given, room, join_path(recorded.type, recorded.field), recorded.entity);
    if (own) return *own;
    bad_decision_ = own.error().within("the value chosen for the conflict " + recorded.id);
    return recorded.ours;
}

std::string ConflictLog::subject_of(const Conflict& conflict) const {
    return conflict.target ? cat(conflict.type, " -> ", name(conflict.target),
                                 conflict.field.empty() ? "" : ": ", conflict.field)
                           : join_path(conflict.type, conflict.field);
}

std::string ConflictLog::owner_of(const Conflict& conflict) const {
    return conflict.entity ? address(conflict.entity) : "resources";
}

Side ConflictLog::decide(Conflict conflict) { return chosen_side(record(std::move(conflict))); }

std::optional<Value> ConflictLog::decide_value(Conflict conflict, const Type& type) {
    if (!options_.keys.empty() && is_dead_handle(conflict.ours, worlds_.ours) &&
        is_dead_handle(conflict.theirs, worlds_.theirs)) {
        return conflict.ours;
    }
    // An earlier merge can have given a dead handle another id, which is no edit.
    for (const Side side : {Side::theirs, Side::ours}) {
        if (is_dead_handle(conflict.base, worlds_.base) &&
            is_dead_handle(side == Side::ours ? conflict.ours : conflict.theirs, worlds_[side])) {
            return side == Side::ours ? conflict.theirs : conflict.ours;
        }
    }
    const auto is_handle = [](const Value& value) {
        return value.kind() == Value::Kind::entity && value.as_entity();
    };
    const auto effect = [&](const std::optional<Value>& value, Side side) -> std::string {
        if (!value) return "it is removed";
        return "it becomes " + (is_handle(*value) ? name(value->as_entity(), side)
                                                  : side_text(type, conflict, side));
    };
    const std::string what = subject_of(conflict);
    const Side remover = conflict.ours ? Side::theirs : Side::ours;
    conflict.problem = cat(
        owner_of(conflict), ": ",
        !conflict.ours || !conflict.theirs ? cat(to_string(remover), " removed ", what, ", but ",
                                                 to_string(other_than(remover)), " changed it")
        : conflict.base                    ? cat("both sides changed ", what, ", which was ",
                              is_handle(*conflict.base) ? name(conflict.base->as_entity())
                                                                           : abbreviate(*conflict.base, 120))
                        : cat("both sides added ", what, ", with different values"));
    conflict.if_ours = effect(conflict.ours, Side::ours);
    conflict.if_theirs = effect(conflict.theirs, Side::theirs);
    return chosen_value(record(std::move(conflict)), type);
}

std::optional<Side> ConflictLog::decide_insert(Conflict conflict, const Type& type) {
    const std::string start = conflict.base ? abbreviate(*conflict.base) + " becomes " : "it gets ";
    conflict.kind = Conflict::Kind::insert;
    conflict.problem = cat(owner_of(conflict), ": the sides inserted different elements at ",
                           subject_of(conflict));
    conflict.if_ours = start + side_text(type, conflict, Side::ours);
    conflict.if_theirs = start + side_text(type, conflict, Side::theirs);
    conflict.if_both = "it gets those of ours and then those of theirs, whose indices change";
    const Conflict& recorded = record(std::move(conflict));
    if (recorded.decision && std::holds_alternative<Both>(*recorded.decision)) return std::nullopt;
    return chosen_side(recorded);
}

std::optional<Value> ConflictLog::decide_new_field(const std::string& key, const Type& type,
                                                   FunctionRef<Conflict()> make_conflict) {
    const auto [entry, is_first] = new_fields_.try_emplace(key);
    auto& [chosen, size] = entry->second;
    if (is_first) {
        const Conflict& recorded = record(make_conflict());
        if (recorded.decision) chosen = chosen_value(recorded, type);
        if (chosen) size = to_json(*chosen).size();
    }
    copied_bytes_ += size;
    if (chosen && copied_bytes_ > options_.limits.max_bytes) {
        bad_decision_ = too_many_bytes(options_.limits).within("the values of a new field");
        chosen.reset();
    }
    return chosen;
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
    const Entity in_base = mapped(ids_in_base_, entity);
    return label(home_of(entity, side), entity) +
           (in_base == entity ? "" : cat(" (", in_base, " in the base)"));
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
