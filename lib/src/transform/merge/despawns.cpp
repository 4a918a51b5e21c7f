#include "transform/merge/steps.hpp"

#include "schema/field_path.hpp"
#include "transform/diff/compare.hpp"
#include "transform/diff/keys.hpp"
#include "transform/merge/schemas.hpp"

#include <stele/codec.hpp>

#include <algorithm>

namespace stele::detail {
namespace {

/// What the other side did to one despawned cascade.
struct Dispute {
    Entities members{};
    std::vector<Value> changes{};
    /// The same for people, each once.
    std::vector<std::string> actions{};
    std::set<std::string> told{};
    bool edited = false;
};

class Despawns {
  public:
    Despawns(const Diff& despawner, const Diff& keeper, Side side, ConflictLog& conflicts)
        : keeper_(keeper), side_(side), conflicts_(conflicts) {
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

    void decide(std::map<Entity, Side>& spared) {
        if (disputes_.empty()) return;
        for (const Change& change : keeper_) record(change);
        for (const auto& [root, dispute] : disputes_) {
            if (dispute.changes.empty() || conflicts_.decide(conflict_of(root, dispute)) == side_) {
                continue;
            }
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

    [[nodiscard]] bool is_disputed(Entity entity) const {
        return roots_.contains(entity) && keeper_.after().alive(entity);
    }
    [[nodiscard]] std::string name(Entity entity) const {
        return conflicts_.name(entity, other_than(side_));
    }

    void note(Entity entity, const Change& change, std::string action) {
        Dispute& dispute = disputes_[root_of(entity)];
        dispute.changes.push_back(describe(change));
        dispute.edited = dispute.edited || entity == change.entity;
        if (!action.empty() && dispute.told.insert(action).second) {
            dispute.actions.push_back(std::move(action));
        }
    }

    /// Whether a link or unlink is half of a change of parent.
    [[nodiscard]] bool is_move(const Change& change) const {
        return std::ranges::all_of(
            std::array{&keeper_.before(), &keeper_.after()}, [&](const Snapshot* world) {
                const Declaration* type = world->schema().find(Role::relation, change.type);
                return type != nullptr && type->options.exclusive &&
                       !world->pairs(change.type, change.entity).empty();
            });
    }

    [[nodiscard]] std::string action_of(const Change& change) const {
        const std::string who = change.entity ? name(change.entity) : "the resources";
        switch (change.op) {
        case Op::add: return cat("added ", change.type, " to ", who);
        case Op::remove: return cat("removed ", change.type, " from ", who);
        case Op::link:
            if (!keeper_.before().alive(change.entity)) {
                return cat("spawned ", who, " with ", change.type, " -> ", name(change.target));
            }
            return cat(is_move(change) ? "moved " : "linked ", who, " to ", name(change.target),
                       " (", change.type, ")");
        case Op::unlink:
            return is_move(change) ? ""
                                   : cat("unlinked ", who, " from ", name(change.target), " (",
                                         change.type, ")");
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
        // An earlier merge can have given a dead handle another id.
        if (change.op == Op::set && is_dead_handle(change.before, keeper_.before()) &&
            is_dead_handle(change.after, keeper_.after())) {
            return false;
        }
        // What goes with a type or a field is a change of schema.
        return change.op != Op::schema &&
               keeper_.after().schema().find(change.role, change.type) != nullptr;
    }

    void record(const Change& change) {
        if (change.op == Op::layout || change.type.empty() ||
            (change.op == Op::schema && !change.is_leaf())) {
            return;
        }
        const bool edits = is_disputed(change.entity) && is_edit(change);
        if (edits) note(change.entity, change, action_of(change));
        if (change.op == Op::order || change.op == Op::unlink) return;
        if (is_disputed(change.target) && change.op != Op::schema &&
            !(edits && root_of(change.entity) == root_of(change.target))) {
            note(change.target, change, action_of(change));
        }
        if (!change.after) return;
        each_handle(*change.after, [&](Entity handle) {
            if (!is_disputed(handle) || old_handles(change).contains(handle)) return;
            // Just the handle, since the whole value may be a list of thousands of them.
            const Change pointing{.entity = change.entity,
                                  .role = change.role,
                                  .type = change.type,
                                  .target = change.target,
                                  .field = change.field,
                                  .after = handle};
            note(handle, pointing,
                 cat("made ", join_path(change.type, change.field),
                     change.entity ? " of " + name(change.entity) : "", " point at ",
                     name(handle)));
        });
    }

    /// Those that the base has in the same field, or anywhere in the same list or map.
    const std::set<Entity>& old_handles(const Change& change) {
        const std::string field = change.field.substr(0, change.field.find('['));
        const auto [found, fresh] = old_handles_.try_emplace(
            {change.entity, change.role, change.type, change.target, field});
        const Snapshot& base = keeper_.before();
        const Declaration* type = base.schema().find(change.role, change.type);
        if (!fresh || type == nullptr || !change.is_leaf()) return found->second;
        std::optional<Value> whole =
            change.target ? std::nullopt : value_as(base, *type, change.entity);
        for (Pair& pair :
             change.target ? base.pairs(change.type, change.entity) : std::vector<Pair>()) {
            if (pair.target == change.target) whole = std::move(pair.payload);
        }
        const auto steps = parse_path(type->type, field);
        const Value* part = !whole ? nullptr
                            : steps.index() != 0
                                ? &*whole
                                : follow_path(type->type, *whole, std::get<0>(steps));
        if (part != nullptr) {
            each_handle(*part,
                        [&handles = found->second](Entity handle) { handles.insert(handle); });
        }
        return found->second;
    }

    [[nodiscard]] Conflict conflict_of(Entity root, const Dispute& dispute) const {
        constexpr std::size_t most = 4;
        std::string actions;
        for (std::size_t i = 0; i < std::min(dispute.actions.size(), most); ++i) {
            actions += cat(i == 0 ? "" : "; ", dispute.actions[i]);
        }
        if (dispute.actions.size() > most) {
            actions += cat("; and ", dispute.actions.size() - most, " more");
        }
        const std::size_t others = dispute.members.size() - (keeper_.after().alive(root) ? 1 : 0);
        const std::string keeper(to_string(other_than(side_)));
        Three<std::string> effects;
        const std::string subject = dispute.members.size() == 1 ? "it"
                                    : dispute.members.size() == 2
                                        ? "both"
                                        : cat("all ", dispute.members.size());
        const bool one = dispute.members.size() == 1;
        effects[side_] = cat(subject, one ? " is" : " are", " despawned, in spite of that");
        effects[other_than(side_)] =
            cat(subject, one ? " stays, as " : " stay, as ", keeper, one ? " has it" : " has them");
        Conflict conflict{.kind = dispute.edited ? Conflict::Kind::despawn_edit
                                                 : Conflict::Kind::despawn_reference,
                          .entity = root,
                          .despawned = dispute.members,
                          .despawner = side_,
                          .problem =
                              cat(to_string(side_), " despawned ", conflicts_.address(root),
                                  others == 0 ? "" : cat(", and ", others, " more by cascade"),
                                  ", but ", keeper, " ", actions),
                          .if_ours = effects.ours,
                          .if_theirs = effects.theirs};
        (side_ == Side::ours ? conflict.theirs : conflict.ours) = Value::list(dispute.changes);
        return conflict;
    }

    const Diff& keeper_;
    Side side_;
    ConflictLog& conflicts_;
    /// A forest over the despawned.
    IdMap roots_;
    std::map<Entity, Dispute> disputes_;
    std::map<std::tuple<Entity, Role, std::string, Entity, std::string>, std::set<Entity>>
        old_handles_;
};

} // namespace

std::map<Entity, Side> decide_despawns(const std::array<Diff, 2>& diffs, ConflictLog& conflicts) {
    std::map<Entity, Side> spared;
    Despawns(diffs[0], diffs[1], Side::ours, conflicts).decide(spared);
    Despawns(diffs[1], diffs[0], Side::theirs, conflicts).decide(spared);
    return spared;
}

} // namespace stele::detail
