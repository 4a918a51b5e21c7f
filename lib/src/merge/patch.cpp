#include "merge/patch.hpp"

#include "diff/compare.hpp"
#include "diff/renumber.hpp"
#include "merge/carrier.hpp"
#include "snapshot/footprint.hpp"
#include "types/attempt.hpp"
#include "types/limits.hpp"
#include "types/suggest.hpp"
#include "types/text.hpp"

#include <stele/show.hpp>

#include <algorithm>
#include <iterator>

namespace stele {

using namespace detail;

namespace {

Change reversed(Change change) {
    std::swap(change.before, change.after);
    for (const auto& [one, other] :
         {std::pair(Op::spawn, Op::despawn), {Op::add, Op::remove}, {Op::link, Op::unlink}}) {
        change.op = change.op == one ? other : change.op == other ? one : change.op;
    }
    return change;
}

class Patcher {
  public:
    Patcher(const Snapshot& world, const PatchOptions& options)
        : world_(world), options_(options), revision_{world, {}} {}

    Result<Snapshot> run(std::span<const Change> changes) {
        ChangeList schema_changes;
        ChangeList layout_changes;
        for (const Change& change : changes) {
            if (change.op == Op::spawn || change.op == Op::despawn) {
                (change.op == Op::spawn ? revision_.spawned : revision_.despawned)
                    .insert(change.entity);
            } else if (change.op == Op::schema && !change.is_leaf()) {
                schema_changes.push_back(&change);
            } else if (change.op >= Op::order && change.subject != Change::Subject::targets) {
                layout_changes.push_back(&change);
            } else {
                groups_[{change.entity, change.role, change.type}].push_back(&change);
            }
        }
        Result<Schema> schema = patch_schema(world_.schema(), schema_changes, options_.limits);
        STELE_TRY(schema);
        revision_.schema = std::move(*schema);
        STELE_TRY(check_entities(layout_changes));
        for (const Change* change : schema_changes) visit_holders(change->role, change->type);
        for (const auto& [place, group] : groups_) STELE_TRY(apply(place, group));
        STELE_TRY(patch_layout(revision_, layout_changes, options_.reverse));
        Result<Snapshot> patched = revise(revision_, options_.limits);
        if (!patched && patched.error().code() == ErrorCode::invalid) {
            return mismatch("it would leave a broken world: ", patched.error().message());
        }
        STELE_TRY(patched);
        for (const Change& change : changes) {
            if (change.op == Op::order) STELE_TRY(check_reached(*patched, change));
        }
        return patched;
    }

  private:
    using Place = std::tuple<Entity, Role, std::string>;

    /// A type on each side; null where the schema lacks it.
    struct Target {
        Entity entity;
        std::string name;
        const Declaration* from;
        const Declaration* to;
    };

    static Result<void> check_reached(const Snapshot& patched, const Change& order) {
        const bool known = patched.schema().find(Role::relation, order.type) != nullptr;
        const Entities found = !known ? Entities()
                               : order.subject == Change::Subject::sources
                                   ? patched.sources(order.type, order.entity)
                                   : targets_of(patched.pairs(order.type, order.entity));
        const Result<Entities> wanted = listed_in(order, order.after);
        STELE_TRY(wanted);
        if (found == *wanted) return {};
        return mismatch("the ", printable(order.type), " ", to_string(order.subject), " of ",
                        order.entity, " would be ", abbreviate(list_of(found)),
                        ", which cannot be put in the order ", abbreviate(list_of(*wanted)));
    }

    Result<void> check_entities(const ChangeList& layout) {
        for (const Entity entity : revision_.despawned) {
            if (!world_.alive(entity)) {
                return mismatch("the diff despawns ", entity, ", which is not alive");
            }
            for (const Declaration* type : world_.types(entity)) {
                groups_[{entity, type->role, type->name}];
            }
        }
        if (revision_.spawned.empty()) return {};
        const Occupants occupants(world_);
        // A diff that goes back in time lists the slots that it turns back.
        std::set<std::string> turned_back;
        for (const Change* change : layout) {
            if (change->subject == Change::Subject::free_slot && change->before) {
                turned_back.insert(to_json(*change->before));
            }
        }
        Entity last;
        for (const Entity entity : revision_.spawned) {
            if (!entity || entity.is_local() || entity.generation() == Entity::retired) {
                return invalid(entity, " cannot be the id of a saved entity");
            }
            STELE_TRY(check_index(entity, options_.limits));
            if (std::exchange(last, entity).index() == entity.index()) {
                return invalid("the diff spawns twice in the slot of ", entity);
            }
            const Entity tenant = occupants.in(entity.index());
            if (tenant && !revision_.despawned.contains(tenant)) {
                return mismatch("the diff spawns ", entity, ", but its slot holds ",
                                label(world_, tenant));
            }
            const Entity next(entity.index(), occupants.next(entity.index()));
            if (!options_.reverse && next > entity &&
                occupants.past_mentions(entity.index()) > entity.generation() &&
                !turned_back.contains(to_json(next))) {
                return mismatch("the diff spawns ", entity,
                                ", which would revive a dead handle that the world still has");
            }
        }
        return {};
    }

    /// Those whose values have to go to a new type, whether or not the diff names them.
    void visit_holders(Role role, const std::string& name) {
        const Declaration* from = world_.schema().find(role, name);
        const Declaration* to = revision_.schema.find(role, name);
        if (from == nullptr || (to != nullptr && to->type == from->type)) return;
        for (const Entity entity : holders_of(world_, *from)) groups_[{entity, role, name}];
    }

    Result<void> apply(const Place& place, const ChangeList& changes) {
        const auto& [entity, role, name] = place;
        const Target target{entity, name, world_.schema().find(role, name),
                            revision_.schema.find(role, name)};
        if (role > Role::resource || (role == Role::resource) == bool(entity)) {
            return invalid("a change to the ", to_string(role), " ", quote(name), " cannot be of ",
                           entity);
        }
        if (target.from == nullptr && target.to == nullptr) {
            return mismatch("the world has no ", to_string(role), " ", quote(name),
                            suggest(name, world_.schema(), role));
        }
        if (entity && !world_.alive(entity) && !revision_.stays(entity)) {
            return mismatch("the diff changes ", name, " of ", entity, ", which is not alive");
        }
        if (role == Role::relation) return relation(target, changes);
        if (role == Role::component) return component(target, changes);
        Result<Value> value = carried(
            target, target.from == nullptr ? Value::object({}) : world_.resource(name), changes);
        STELE_TRY(value);
        if (target.to != nullptr) revision_.resources[name] = std::move(*value);
        return {};
    }

    static Result<Value> carried(const Target& target, Value value, const ChangeList& leaves) {
        Carrier carrier(target.name, target.entity);
        for (const Change* leaf : leaves) STELE_TRY(carrier.add(*leaf));
        const auto type_of = [](const Declaration* declared) {
            return declared == nullptr ? Type() : declared->type;
        };
        Result<Value> result =
            carrier.carry(type_of(target.from), type_of(target.to), std::move(value));
        for (const Carrier::Loss& loss : carrier.losses()) {
            if (!result || loss.dropped) continue;
            return mismatch(
                Fault{cat(abbreviate(loss.value), " would not fit its type"), printable(loss.path)}
                    .error(target.name, target.entity)
                    .message());
        }
        return result;
    }

    /// A component or a pair. `what` names it.
    Result<void> change_held(const Target& target, const std::string& what,
                             std::optional<Value>& value, const ChangeList& changes) const {
        const Change* only = changes.size() == 1 && !changes[0]->is_leaf() ? changes[0] : nullptr;
        const bool adds = only != nullptr && (only->op == Op::add || only->op == Op::link);
        const auto who = [&] { return label(world_, target.entity); };
        if (only == nullptr && !std::ranges::all_of(changes, &Change::is_leaf)) {
            return invalid("the diff adds or removes ", what, " of ", target.entity,
                           " and changes it again");
        }
        if (adds && value) return mismatch(who(), " already has ", what, ", which the diff adds");
        if (!adds && !value) {
            return mismatch(who(), " has no ", what, ", which the diff ",
                            only != nullptr ? "removes" : "changes");
        }
        if (only != nullptr && !adds) {
            return Carrier(target.name, target.entity)
                .expect(target.from->type, *std::exchange(value, std::nullopt), *only);
        }
        if (target.to == nullptr || !revision_.stays(target.entity)) {
            return mismatch(who(), " has ", what, ", which the diff would lose without listing it");
        }
        Result<Value> changed =
            adds ? typed(target.to->type, only->after.value_or(Value::object({})), target.name,
                         target.entity)
                 : carried(target, std::move(*value), changes);
        STELE_TRY(changed);
        value = std::move(*changed);
        return {};
    }

    Result<void> component(const Target& target, const ChangeList& changes) {
        std::optional<Value> value =
            target.from == nullptr ? std::nullopt : world_.get(target.entity, target.name);
        STELE_TRY(change_held(target, target.name, value, changes));
        revision_.components[target.name][target.entity] = std::move(value);
        return {};
    }

    Result<void> relation(const Target& target, const ChangeList& changes) {
        const std::vector<Pair> old_pairs =
            target.from == nullptr ? std::vector<Pair>() : world_.pairs(target.name, target.entity);
        struct Held {
            std::optional<Value> payload{};
            ChangeList changes{};
        };
        std::unordered_map<Entity, Held> held;
        Entities targets = targets_of(old_pairs);
        for (const Pair& pair : old_pairs) held[pair.target].payload = pair.payload;
        Entities order;
        for (const Change* change : changes) {
            if (change->op < Op::order) {
                if (!held.contains(change->target)) targets.push_back(change->target);
                held[change->target].changes.push_back(change);
                continue;
            }
            const Result<bool> applies = starts_from(*change, targets_of(old_pairs));
            STELE_TRY(applies);
            Result<Entities> listed = listed_in(*change, change->after);
            STELE_TRY(listed);
            if (*applies) order = std::move(*listed);
        }
        std::vector<Pair> pairs;
        for (const Entity other : targets) {
            auto& [payload, own] = held[other];
            STELE_TRY(change_held(target, cat(target.name, " -> ", other), payload, own));
            if (payload) pairs.push_back({target.entity, other, std::move(*payload)});
        }
        revision_.pairs[target.name][target.entity] = put_first(std::move(pairs), order);
        return {};
    }

    const Snapshot& world_;
    const PatchOptions& options_;
    Revision revision_;
    std::map<Place, ChangeList> groups_;
};

} // namespace

Result<Snapshot> patch(const Snapshot& world, std::span<const Change> changes,
                       const PatchOptions& options) {
    return within_memory([&] {
        std::vector<Change> turned;
        if (options.reverse) std::ranges::transform(changes, std::back_inserter(turned), reversed);
        return Patcher(world, options).run(options.reverse ? turned : changes);
    });
}

} // namespace stele
