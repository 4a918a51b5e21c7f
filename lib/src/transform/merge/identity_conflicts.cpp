#include "transform/merge/identity_conflicts.hpp"

#include "base/text.hpp"
#include "transform/diff/compare.hpp"

#include <stele/show.hpp>

namespace stele::detail {
namespace {

/// `2v0 "Rock" (Prop {kind: 3, x: 20})`, since many entities have no name.
std::string portrait(const Snapshot& world, Entity entity) {
    std::string values;
    for (const Declaration* type : world.types(entity)) {
        if (type->role != Role::component) continue;
        values += cat(values.empty() ? "" : ", ", type->name, type->type.is_tag() ? "" : " ",
                      type->type.is_tag() ? "" : abbreviate(*world.get(entity, type->name), 80));
    }
    return label(world, entity) + (values.empty() ? "" : cat(" (", cut_short(values, 200), ")"));
}

/// How many components and fields they have alike.
std::size_t likeness(const Snapshot& base, Entity entity, const Snapshot& side,
                     const MatchMember& other) {
    std::size_t count = 0;
    for (const Declaration* type : base.types(entity)) {
        if (other.despawned || type->role != Role::component ||
            side.schema().find(type->role, type->name) == nullptr) {
            continue;
        }
        const std::optional<Value> later = side.get(other.id, type->name);
        if (!later) continue;
        ++count;
        const Value earlier = *base.get(entity, type->name);
        for (const auto& [field, held] : earlier.members()) {
            count += later->find(field) != nullptr && *later->find(field) == held ? 1U : 0U;
        }
    }
    return count;
}

} // namespace

bool IdentityConflicts::is_touched(Side side, Entity entity) {
    std::optional<std::set<Entity>>& touched = touched_[side];
    if (touched) return touched->contains(entity);
    touched.emplace();
    for (const Change& change : diff(worlds_.base, worlds_[side], {.ignore_layout = true})) {
        touched->insert({change.entity, change.target});
        if (change.after) each_handle(*change.after, [&](Entity id) { touched->insert(id); });
    }
    return touched->contains(entity);
}

void IdentityConflicts::ask_which(Side side, OpenMatch match) {
    const Entity entity = match.base->id;
    const Side other = other_than(side);
    const auto is_shared = [&](const MatchMember* one) { return (*one->group)[other] != nullptr; };
    std::erase_if(match.candidates,
                  [&](const MatchMember* one) { return !Matching::can_join(*match.base, *one); });
    if (!is_touched(other, entity) && std::ranges::none_of(match.candidates, is_shared)) {
        match.candidates.clear();
    }
    const std::string if_none =
        match.otherwise != nullptr && Matching::can_join(*match.base, *match.otherwise)
            ? cat("no, it is ", portrait(worlds_[side], match.otherwise->id))
            : cat("no, and ", to_string(side), " does not have it");
    std::ranges::stable_sort(match.candidates, std::greater(), [&](const MatchMember* one) {
        return likeness(worlds_.base, entity, worlds_[side], *one);
    });
    for (MatchMember* candidate : match.candidates) {
        const std::string which =
            candidate->despawned
                ? cat("the ", candidate->id, " that ", to_string(side), " has despawned")
                : cat(portrait(worlds_[side], candidate->id), " of ", to_string(side));
        Three<std::optional<Value>> ids{entity, {}, {}};
        ids[side] = candidate->id;
        const Side answer = conflicts_.decide(between(
            {.kind = Conflict::Kind::identity,
             .entity = entity,
             .problem =
                 cat("is ", portrait(worlds_.base, entity), " of the base the same entity as ",
                     which, "? The files do not say, as it was added by hand or by stele 1"),
             .if_ours =
                 cat("yes, so what ", to_string(other), " did to it goes to ", candidate->id),
             .if_theirs = candidate == match.candidates.back()
                              ? if_none
                              : "no, and the next that it may be is asked about"},
            ids));
        if (answer == Side::ours) return Matching::join(*match.base, *candidate);
    }
    if (match.otherwise != nullptr) Matching::join(*match.base, *match.otherwise);
}

void IdentityConflicts::ask_if_one(MatchMember& ours, MatchMember& theirs) {
    const Side answer = conflicts_.decide(
        between({.kind = Conflict::Kind::identity,
                 .entity = ours.id,
                 .problem = cat("are the new ", portrait(worlds_.ours, ours.id), " of ours and ",
                                portrait(worlds_.theirs, theirs.id),
                                " of theirs one entity, which stele 1 has renumbered?"),
                 .if_ours = "yes, and where they differ is decided next",
                 .if_theirs = "no, and both stay"},
                {std::nullopt, ours.id, theirs.id}));
    if (answer == Side::ours) Matching::join(ours, theirs);
}

std::optional<bool> IdentityConflicts::ask_if_rebuilt(Side side,
                                                      const std::vector<OpenMatch>& replaced) {
    const Side other = other_than(side);
    const auto first = std::ranges::find_if(replaced, [&](const OpenMatch& match) {
        const Entity id = match.base->id;
        return worlds_[other].alive(id) && ((*match.base->group)[other] != nullptr
                                                ? is_touched(other, id)
                                                : (*match.candidates[0]->group)[other] == nullptr);
    });
    if (first == replaced.end()) return std::nullopt;
    const Entity id = first->base->id;
    Three<std::optional<Value>> ids{id, {}, {}};
    ids[side] = id;
    return Side::ours ==
           conflicts_.decide(between(
               {.kind = Conflict::Kind::identity,
                .entity = id,
                .problem =
                    cat(to_string(side), " spawned ", portrait(worlds_[side], id),
                        " anew, where the base has ", portrait(worlds_.base, id),
                        replaced.size() == 1 ? ""
                                             : cat(", and ", replaced.size() - 1, " more likewise"),
                        ". Did a program build the same entities again?"),
                .if_ours = "yes, so entities with the same id are the same",
                .if_theirs = cat("no, so ", to_string(side), " has despawned those of the base")},
               ids));
}

} // namespace stele::detail
