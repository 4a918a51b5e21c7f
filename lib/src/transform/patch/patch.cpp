#include "transform/patch/patch.hpp"

#include "base/attempt.hpp"
#include "schema/limits.hpp"
#include "schema/suggest.hpp"
#include "schema/value_text.hpp"
#include "transform/diff/compare.hpp"

#include <stele/show.hpp>

#include <algorithm>
#include <bitset>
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
        : world_(world), options_(options), editor_(world, options.limits), room_(options.limits) {}

    Result<Snapshot> run(std::span<const Change> changes) {
        ChangeList schema_changes;
        ChangeList layout_changes;
        for (const Change& change : changes) {
            if (change.op == Op::spawn || change.op == Op::despawn) {
                (change.op == Op::spawn ? spawned_ : despawned_).insert(change.entity);
            } else if (change.op == Op::schema && !change.is_leaf()) {
                schema_changes.push_back(&change);
            } else if (change.op >= Op::order && change.subject != Change::Subject::targets) {
                layout_changes.push_back(&change);
            } else {
                groups_[{change.entity, change.role, change.type}].push_back(&change);
            }
        }
        STELE_LET(Schema schema, patch_schema(world_.schema(), schema_changes, options_.limits));
        editor_.set_schema(std::make_shared<const Schema>(std::move(schema)));
        STELE_TRY(despawn());
        STELE_TRY(spawn(layout_changes));
        for (const Change* change : schema_changes) visit_holders(change->role, change->type);
        for (const auto& [place, group] : groups_) STELE_TRY(apply(place, group));
        STELE_TRY(patch_layout(editor_, layout_changes));
        Result<Snapshot> patched = editor_.commit();
        if (!patched) return broken_world(patched.error());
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
                                   : targets_in(patched, order.type, order.entity);
        STELE_LET(const Entities wanted, listed_in(order, order.after));
        if (found == wanted) return {};
        return mismatch("the ", printable(order.type), " ", to_string(order.subject), " of ",
                        order.entity, " would be ", abbreviate(list_of(found)),
                        ", which cannot be put in the order ", abbreviate(list_of(wanted)));
    }

    Result<void> despawn() {
        for (const Entity entity : despawned_) {
            if (!world_.alive(entity)) {
                return mismatch("the diff despawns ", entity, ", which is not alive");
            }
            for (const Declaration* type : world_.types(entity)) {
                groups_[{entity, type->role, type->name}];
            }
            editor_.slots.despawn(entity);
            if (options_.reverse) editor_.slots.set_free(entity);
        }
        return {};
    }

    Result<void> spawn(const ChangeList& layout) {
        // A diff that goes back in time lists the slots that it turns back.
        std::set<std::string> turned_back;
        for (const Change* change : layout) {
            if (change->subject == Change::Subject::free_slot && change->before) {
                turned_back.insert(to_json(*change->before));
            }
        }
        Entity last;
        for (const Entity entity : spawned_) {
            if (!can_be_saved(entity)) return editor_.slots.spawn(entity);
            STELE_TRY(check_index(entity, options_.limits));
            if (std::exchange(last, entity).index() == entity.index()) {
                return invalid("the diff spawns twice in the slot of ", entity);
            }
            if (const Entity holder = editor_.slots.entity_in(entity.index())) {
                return mismatch("the diff spawns ", entity, ", but its slot holds ",
                                label(world_, holder));
            }
            const Entity next(entity.index(), index_of(world_).slots.next(entity.index()));
            if (!options_.reverse && next > entity &&
                past_dead_handles(world_, entity.index()) > entity.generation() &&
                !turned_back.contains(to_json(next))) {
                return mismatch("the diff spawns ", entity,
                                ", which would revive a dead handle that the world still has");
            }
            STELE_TRY(editor_.slots.spawn(entity));
        }
        return {};
    }

    /// Those whose values have to go to a new type, whether or not the diff names them.
    void visit_holders(Role role, const std::string& name) {
        const Declaration* from = world_.schema().find(role, name);
        const Declaration* to = editor_.schema().find(role, name);
        if (from == nullptr || (to != nullptr && Editor::can_keep(*from, *to))) return;
        for (const Entity entity : holders_of(world_, *from)) groups_[{entity, role, name}];
    }

    Result<void> apply(const Place& place, const ChangeList& changes) {
        const auto& [entity, role, name] = place;
        const Target target{entity, name, world_.schema().find(role, name),
                            editor_.schema().find(role, name)};
        if (role > Role::resource || (role == Role::resource) == bool(entity)) {
            return invalid("a change to the ", to_string(role), " ", quote(name), " cannot be of ",
                           entity);
        }
        if (target.from == nullptr && target.to == nullptr) {
            return mismatch("the world has no ", to_string(role), " ", quote(name),
                            suggest(name, world_.schema(), role));
        }
        if (entity && !world_.alive(entity) && !editor_.slots.alive(entity)) {
            return mismatch("the diff changes ", name, " of ", entity, ", which is not alive");
        }
        room_ = Room(options_.limits);
        if (role == Role::relation) return relation(target, changes);
        if (role == Role::component) return component(target, changes);
        STELE_LET(Value value,
                  carried(target,
                          target.from == nullptr ? Value::object({}) : world_.resource(name),
                          changes));
        return put(target, {}, value);
    }

    /// Gives the editor a value or a pair, or with nothing takes away what the entity has.
    Result<void> put(const Target& target, Entity other, const std::optional<Value>& value) {
        if (target.to == nullptr) return {};
        if (!value) editor_.remove(*target.to, target.entity);
        const Result<void> done =
            value ? editor_.link(*target.to, target.entity, other, *value) : Result<void>();
        return done ? done : broken_world(done.error());
    }

    Result<Value> carried(const Target& target, Value value, const ChangeList& leaves) {
        const auto type_of = [](const Declaration* declared) {
            return declared == nullptr ? Type() : declared->type;
        };
        return patch_value(type_of(target.from), type_of(target.to), std::move(value), leaves,
                           room_, target.name, target.entity);
    }

    /// A component or a pair. `what` names it.
    Result<void> change_held(const Target& target, const std::string& what,
                             std::optional<Value>& value, const ChangeList& changes) {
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
            return check_before(target.from->type, *std::exchange(value, std::nullopt), *only,
                                options_.limits, target.name, target.entity);
        }
        if (target.to == nullptr || !editor_.slots.alive(target.entity)) {
            return mismatch(who(), " has ", what, ", which the diff would lose without listing it");
        }
        STELE_LET(value, adds ? typed(target.to->type, only->after.value_or(Value::object({})),
                                      room_, target.name, target.entity)
                              : carried(target, std::move(*value), changes));
        return {};
    }

    Result<void> component(const Target& target, const ChangeList& changes) {
        std::optional<Value> value =
            target.from == nullptr ? std::nullopt : world_.get(target.entity, target.name);
        STELE_TRY(change_held(target, target.name, value, changes));
        return put(target, {}, value);
    }

    /// Whether the pairs that the diff does not name can stay as their pages hold them.
    [[nodiscard]] bool keeps_pairs(const Target& target) const {
        return target.from != nullptr && target.to != nullptr &&
               Editor::can_keep(*target.from, *target.to) && !target.to->options.exclusive &&
               !editor_.slots.is_touched(target.entity.index());
    }

    Result<void> relation(const Target& target, const ChangeList& changes) {
        struct Held {
            std::optional<Value> payload{};
            ChangeList changes{};
        };
        Entities targets = targets_in(world_, target.name, target.entity);
        std::unordered_map<Entity, Held> held;
        Entities named;
        // It spares most targets of a long list the look-up.
        std::bitset<1024> maybe_named;
        Entities order;
        for (const Change* change : changes) {
            if (change->op < Op::order) {
                if (!held.contains(change->target)) named.push_back(change->target);
                held[change->target].changes.push_back(change);
                maybe_named[change->target.index() % maybe_named.size()] = true;
                continue;
            }
            STELE_LET(const bool applies, starts_from(*change, targets));
            STELE_LET(Entities listed, listed_in(*change, change->after));
            if (applies) order = std::move(listed);
        }
        if (!keeps_pairs(target)) maybe_named.set();
        const auto find_held = [&](Entity other) -> Held* {
            if (!maybe_named[other.index() % maybe_named.size()]) return nullptr;
            return held.contains(other) || !keeps_pairs(target) ? &held[other] : nullptr;
        };

        // Places in `targets`, which are the old positions of the pairs that were there.
        std::vector<std::uint32_t> places;
        places.reserve(targets.size() + named.size());
        const auto change_pair = [&](std::uint32_t place, Held& pair) -> Result<void> {
            STELE_TRY(change_held(target, cat(target.name, " -> ", targets[place]), pair.payload,
                                  std::exchange(pair.changes, {})));
            if (pair.payload) places.push_back(place);
            return {};
        };
        const PayloadReader old_payload =
            targets.empty() ? nullptr : payloads_in(world_, *target.from, target.entity);
        for (std::uint32_t place = 0; place < targets.size(); ++place) {
            if (Held* pair = find_held(targets[place])) {
                pair->payload = old_payload(place);
                STELE_TRY(change_pair(place, *pair));
            } else {
                places.push_back(place);
            }
        }
        for (const Entity other : named) {
            if (held[other].changes.empty()) continue;
            targets.push_back(other);
            STELE_TRY(change_pair(static_cast<std::uint32_t>(targets.size() - 1), held[other]));
        }

        places = put_first(std::move(places), order, [&](std::uint32_t at) { return targets[at]; });
        for (std::size_t i = 0; i < places.size();) {
            const std::uint32_t first = places[i++];
            if (const Held* pair = find_held(targets[first])) {
                STELE_TRY(put(target, targets[first], pair->payload));
                continue;
            }
            std::uint32_t end = first + 1;
            for (; i < places.size() && places[i] == end && find_held(targets[end]) == nullptr;
                 ++i) {
                ++end;
            }
            editor_.keep_pairs(*target.to, target.entity, first, end - first);
        }
        return put(target, {}, std::nullopt);
    }

    const Snapshot& world_;
    const PatchOptions& options_;
    Editor editor_;
    /// For the values of one place, until the editor has them.
    Room room_;
    std::set<Entity> spawned_;
    std::set<Entity> despawned_;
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
