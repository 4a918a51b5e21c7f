#include "merge/despawns.hpp"

#include "diff/cascades.hpp"
#include "diff/compare.hpp"
#include "merge/schemas.hpp"
#include "types/field_path.hpp"

#include <stele/codec.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

/// What the other side did to one despawned cascade.
struct Dispute {
    Entities members{};
    std::vector<Value> changes{};
    /// The same for people, each once.
    std::vector<std::string> deeds{};
    std::set<std::string> told{};
    bool edited = false;
};

class Despawns {
  public:
    Despawns(const Diff& despawner, const Diff& keeper, Side side, Court& court)
        : keeper_(keeper), side_(side), court_(court) {
        Entities despawned;
        for (const Change& change : despawner) {
            if (change.op == Op::despawn) despawned.push_back(change.entity);
        }
        roots_ = cascade_roots(keeper.before(), despawned);
        // One that cannot stay without another goes into the same conflict.
        for (const Entity entity : despawned) {
            for (const Declaration* type : keeper.before().types(entity)) {
                if (type->options.on_target_despawn != Cleanup::cascade) continue;
                for (const Pair& pair : keeper.before().pairs(type->name, entity)) {
                    if (roots_.contains(pair.target)) unite(entity, pair.target);
                }
            }
        }
        for (const Entity entity : despawned) {
            if (keeper.after().alive(entity)) disputes_[root_of(entity)].members.push_back(entity);
        }
    }

    void judge(std::map<Entity, Side>& spared) {
        if (disputes_.empty()) return;
        for (const Change& change : keeper_) hear(change);
        for (const auto& [root, dispute] : disputes_) {
            if (dispute.changes.empty() || court_.decide(conflict_of(root, dispute)) == side_)
                continue;
            for (const Entity member : dispute.members) spared.emplace(member, side_);
        }
    }

  private:
    Entity root_of(Entity entity) {
        while (roots_.at(entity) != entity) entity = roots_[entity] = roots_[roots_[entity]];
        return entity;
    }

    void unite(Entity one, Entity other) {
        const Entity first = root_of(one);
        const Entity second = root_of(other);
        roots_[std::max(first, second)] = std::min(first, second);
    }

    [[nodiscard]] bool is_at_stake(Entity entity) const {
        return roots_.contains(entity) && keeper_.after().alive(entity);
    }
    [[nodiscard]] std::string name(Entity entity) const {
        return court_.name(entity, other_than(side_));
    }

    void note(Entity entity, const Change& change, std::string deed) {
        Dispute& dispute = disputes_[root_of(entity)];
        dispute.changes.push_back(describe(change));
        dispute.edited = dispute.edited || entity == change.entity;
        if (dispute.told.insert(deed).second) dispute.deeds.push_back(std::move(deed));
    }

    [[nodiscard]] std::string deed_of(const Change& change) const {
        const std::string who = change.entity ? name(change.entity) : "the resources";
        switch (change.op) {
        case Op::add: return cat("added ", change.type, " to ", who);
        case Op::remove: return cat("removed ", change.type, " from ", who);
        case Op::link:
            return cat(keeper_.before().alive(change.entity) ? "linked " : "spawned ", who,
                       " with ", change.type, " -> ", name(change.target));
        case Op::unlink:
            return cat("removed ", change.type, " -> ", name(change.target), " from ", who);
        case Op::order:
            return cat("reordered the ", change.type, " ", to_string(change.subject), " of ", who);
        default:
            const std::string_view field =
                std::string_view(change.field).substr(0, change.field.find('['));
            return cat("changed ",
                       change.target ? cat(change.type, " -> ", name(change.target))
                                     : join_path(change.type, field),
                       " of ", who);
        }
    }

    /// A link to the middle of a list is no reordering.
    static bool reorders(const Change& change) {
        const auto common = [](const Value& list, const Value& other) {
            std::set<Entity> kept;
            each_handle(other, [&](Entity entity) { kept.insert(entity); });
            Entities found;
            each_handle(list, [&](Entity entity) {
                if (kept.contains(entity)) found.push_back(entity);
            });
            return found;
        };
        return common(*change.before, *change.after) != common(*change.after, *change.before);
    }

    [[nodiscard]] bool is_edit(const Change& change) const {
        if (change.op == Op::order) return reorders(change);
        if (change.op == Op::unlink && !keeper_.after().alive(change.target)) return false;
        // What goes with a type or a field is a change of schema.
        return change.op != Op::schema &&
               keeper_.after().schema().find(change.role, change.type) != nullptr;
    }

    void hear(const Change& change) {
        if (change.op == Op::layout || change.type.empty() ||
            (change.op == Op::schema && !change.is_leaf()))
            return;
        if (is_at_stake(change.entity) && is_edit(change))
            note(change.entity, change, deed_of(change));
        if (change.op == Op::order || change.op == Op::unlink) return;
        if (is_at_stake(change.target) && change.op != Op::schema)
            note(change.target, change, deed_of(change));
        if (!change.after) return;
        each_handle(*change.after, [&](Entity handle) {
            if (!is_at_stake(handle) || old_handles(change).contains(handle)) return;
            note(handle, change,
                 cat("made ", join_path(change.type, change.field),
                     change.entity ? " of " + name(change.entity) : "", " point at ",
                     name(handle)));
        });
    }

    /// Those that the base has in the same component, pairs or resource.
    const std::set<Entity>& old_handles(const Change& change) {
        const auto [found, fresh] =
            old_handles_.try_emplace({change.entity, change.role, change.type});
        std::set<Entity>& handles = found->second;
        const Snapshot& base = keeper_.before();
        const Declaration* type = base.schema().find(change.role, change.type);
        if (!fresh || type == nullptr) return handles;
        const auto keep = [&](Entity handle) { handles.insert(handle); };
        if (change.role != Role::relation) {
            each_handle(value_as(base, *type, change.entity).value_or(Value()), keep);
        } else {
            for (const Pair& pair : base.pairs(change.type, change.entity))
                each_handle(pair.payload, keep);
        }
        return handles;
    }

    [[nodiscard]] Conflict conflict_of(Entity root, const Dispute& dispute) const {
        constexpr std::size_t most = 4;
        std::string deeds;
        for (std::size_t i = 0; i < std::min(dispute.deeds.size(), most); ++i)
            deeds += cat(i == 0 ? "" : "; ", dispute.deeds[i]);
        if (dispute.deeds.size() > most)
            deeds += cat("; and ", dispute.deeds.size() - most, " more");
        const std::size_t others = dispute.members.size() - (keeper_.after().alive(root) ? 1 : 0);
        const std::string keeper(to_string(other_than(side_)));
        Three<std::string> effects;
        effects[side_] =
            cat(others == 0 ? "it goes" : "they go", ", and so does what ", keeper, " did");
        effects[other_than(side_)] = cat(others == 0 ? "it stays, as " : "they stay, as ", keeper,
                                         others == 0 ? " has it" : " has them");
        Values values;
        values[side_] = Value::object({{"despawned", list_of(dispute.members)}});
        values[other_than(side_)] = Value::object({{"changes", Value::list(dispute.changes)}});
        return between({.kind = dispute.edited ? Conflict::Kind::despawn_edit
                                               : Conflict::Kind::despawn_reference,
                        .entity = root,
                        .problem = cat(to_string(side_), " despawned ", court_.address(root),
                                       others == 0 ? "" : cat(" and ", others, " with it"),
                                       ", but ", keeper, " ", deeds),
                        .if_ours = effects.ours,
                        .if_theirs = effects.theirs},
                       values);
    }

    const Diff& keeper_;
    Side side_;
    Court& court_;
    /// A forest over the despawned.
    IdMap roots_;
    std::map<Entity, Dispute> disputes_;
    std::map<std::tuple<Entity, Role, std::string>, std::set<Entity>> old_handles_;
};

} // namespace

std::map<Entity, Side> judge_despawns(const std::array<Diff, 2>& diffs, Court& court) {
    std::map<Entity, Side> spared;
    Despawns(diffs[0], diffs[1], Side::ours, court).judge(spared);
    Despawns(diffs[1], diffs[0], Side::theirs, court).judge(spared);
    return spared;
}

} // namespace stele::detail
