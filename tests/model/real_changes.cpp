// Spawns, commands and edits, passed on to the world.
#include "model/real.hpp"

namespace model {
namespace {

std::size_t answer(stele::Outcome outcome) { return outcome.queued() ? queued : outcome ? 1 : 0; }

/// Calls `use` with the parts as C++ objects; see `shapes`.
template <class Use> auto with_shape(const Spawn& request, const Use& use) {
    const std::vector<Part>& p = request.parts;
    switch (request.shape) {
    case 0: return use();
    case 1: return use(object_of<Armor>(p[0].datum));
    case 2:
        return use(object_of<Bag>(p[0].datum), object_of<Armor>(p[1].datum),
                   pair_to<ChildOf>(p[2]));
    case 3:
        return use(pair_to<Likes>(p[0]), object_of<Burning>(p[1].datum), Frozen{},
                   object_of<Sprite>(p[3].datum), pair_to<Needs>(p[4]));
    case 4:
        return use(object_of<Armor>(p[0].datum), pair_to<Burning>(p[1]), pair_to<Follows>(p[2]),
                   Dazed{});
    case 5: return use(object_of<Sprite>(p[0].datum));
    default: return use(pair_to<Follows>(p[0]));
    }
}

template <class Spawner> auto spawn_one(Spawner& spawner, const Spawn& request) {
    return with_shape(request, [&](const auto&... parts) {
        return request.local ? spawner.spawn_local(parts...) : spawner.spawn(parts...);
    });
}

Entities unless_null(Entity entity) { return entity ? Entities{entity} : Entities{}; }

/// `owner` is a world or a buffer.
template <class Owner> auto change_component(Owner& owner, const Command& command) {
    const Entity entity = command.entity;
    if (command.op == Op::despawn) return owner.despawn(entity);
    if (command.by_name) {
        const char* name = info[command.type].name;
        if (command.op == Op::remove) return owner.remove(entity, name);
        const stele::Value value = value_of(command.type, command.datum);
        return command.op == Op::add ? owner.add(entity, name, value)
                                     : owner.set(entity, name, value);
    }
    return with_component(command.type, [&]<class T>(const T&) {
        if (command.op == Op::remove) return owner.template remove<T>(entity);
        return command.op == Op::add ? owner.add(entity, object_of<T>(command.datum))
                                     : owner.set(entity, object_of<T>(command.datum));
    });
}

template <class R, class... Payload>
std::size_t call_relation(stele::Relation<R> pairs, const Command& command,
                          const Payload&... payload) {
    const Entity source = command.entity;
    const Entity target = command.target;
    switch (command.op) {
    case Op::add: return answer(pairs.add(source, target, payload...));
    case Op::set: return answer(pairs.set(source, target, payload...));
    case Op::insert: return answer(pairs.insert(source, target, command.placement, payload...));
    case Op::move: return answer(pairs.move(source, target, command.placement));
    case Op::remove: return answer(pairs.remove(source, target));
    case Op::remove_targets: return pairs.remove_targets(source);
    case Op::remove_sources: return pairs.remove_sources(target);
    default: return pairs.clear();
    }
}

template <class Owner> std::size_t change_pairs(Owner& owner, const Command& command) {
    if (command.by_name) {
        const auto pairs = owner.relation(info[command.type].name);
        if (info[command.type].tag) return call_relation(pairs, command);
        return call_relation(pairs, command, value_of(command.type, command.datum));
    }
    return with_relation(command.type, [&]<class R>(const R&) {
        if constexpr (std::is_empty_v<R>) {
            return call_relation(owner.template relation<R>(), command);
        } else {
            return call_relation(owner.template relation<R>(), command,
                                 object_of<R>(command.datum));
        }
    });
}

template <class T> std::size_t overwrite(T* object, const Datum& datum) {
    if (object == nullptr) return 0;
    *object = object_of<T>(datum);
    return 1;
}

} // namespace

Entities Real::spawn(const Spawn& request, Via via) {
    if (via == Via::buffer) return unless_null(spawn_one(*buffer_, request));
    if (request.form == Spawn::Form::one) return unless_null(spawn_one(world_, request));
    if (request.form != Spawn::Form::many) return spawn_from_template(request);
    return with_shape(
        request, [&](const auto&... parts) { return world_.spawn_many(request.count, parts...); });
}

Entities Real::spawn_from_template(const Spawn& request) {
    stele::Template pattern(world_);
    if (request.local) pattern.local();
    for (const Part& part : request.parts) {
        if (part.type == mana) {
            pattern.set_value("Mana", value_of(mana, part.datum));
        } else if (part.type == knows) {
            pattern.set_pair("Knows", part.target, value_of(knows, part.datum));
        } else if (info[part.type].relation) {
            with_relation(part.type, [&]<class R>(const R&) { pattern.set(pair_to<R>(part)); });
        } else {
            with_component(part.type,
                           [&]<class T>(const T&) { pattern.set(object_of<T>(part.datum)); });
        }
    }
    if (request.form == Spawn::Form::from_template) {
        return unless_null(request.own_armor ? pattern.spawn(Armor{*request.own_armor})
                                             : pattern.spawn());
    }
    if (!request.own_armor) return pattern.spawn_many(request.count);
    return pattern.spawn_many(
        request.count,
        [&](std::size_t i) { return Armor{*request.own_armor + static_cast<int>(i)}; },
        [&](std::size_t i) { return stele::PairTo<Needs>(request.needed[i % 2]); });
}

void Real::record(stele::JobCommands& commands, const Spawn& request) {
    spawn_one(commands, request);
}

void Real::record(stele::JobCommands& commands, const Command& command) {
    if (info[command.type].relation) {
        change_pairs(commands, command);
    } else {
        change_component(commands, command);
    }
}

std::size_t Real::issue(const Command& command, Via via) {
    if (via == Via::buffer) {
        record(*buffer_, command);
        return buffer_->size();
    }
    return info[command.type].relation ? change_pairs(world_, command)
                                       : answer(change_component(world_, command));
}

std::size_t Real::edit(const Command& command) {
    const Entity entity = command.entity;
    const TypeInfo& type = info[command.type];
    if (command.op == Op::set_field) {
        const int n = command.datum.n;
        const bool done = type.relation
                              ? world_.relation(type.name).set_field(entity, command.target, "n", n)
                              : world_.set_field(entity, type.name, "n", n);
        return done ? 1 : 0;
    }
    if (!type.relation) {
        return with_component(command.type, [&]<class T>(const T&) {
            return overwrite(world_.edit<T>(entity), command.datum);
        });
    }
    return with_relation(command.type, [&]<class R>(const R&) {
        std::size_t edited = 0;
        if constexpr (!std::is_empty_v<R>) {
            auto pairs = world_.relation<R>();
            if (command.op == Op::edit) {
                return overwrite(pairs.edit(entity, command.target), command.datum);
            }
            for (R& payload : pairs.edit_payloads(entity)) {
                edited += overwrite(&payload, command.datum);
            }
        }
        return edited;
    });
}

std::function<void(int)> Real::keep_reference(Type type, Entity entity, Entity target) {
    const auto number_in = [](auto* object) { return object == nullptr ? nullptr : &object->n; };
    int* kept = nullptr;
    switch (type) {
    case armor: kept = number_in(world_.edit<Armor>(entity)); break;
    case bag: kept = number_in(world_.edit<Bag>(entity)); break;
    case burning: kept = number_in(world_.edit<Burning>(entity)); break;
    case likes: kept = number_in(world_.relation<Likes>().edit(entity, target)); break;
    default: kept = number_in(world_.relation<Burning>().edit(entity, target));
    }
    if (kept == nullptr) return nullptr;
    return [kept](int n) { *kept = n; };
}

void Real::set_clock(const Datum& datum, bool by_name) {
    if (by_name) {
        world_.set_resource_field("Clock", "n", datum.n);
    } else {
        if (clock_ == nullptr) clock_ = &world_.edit_resource<Clock>();
        *clock_ = object_of<Clock>(datum);
    }
}

void Real::locked(const std::function<void()>& body) {
    const stele::Lock lock = world_.lock();
    body();
}

void Real::end_buffer(bool applying) { applying ? buffer_->apply() : buffer_->clear(); }

void Real::share(Type relation, const std::vector<SharedWrite>& writes) {
    auto pairs = world_.shared_relation(info[relation].name);
    for (const auto& [job, command] : writes) {
        const stele::Value payload = value_of(relation, command.datum);
        if (command.op == Op::remove) {
            pairs.remove(job, command.entity, command.target);
        } else if (info[relation].tag) {
            pairs.add(job, command.entity, command.target);
        } else if (command.op == Op::add) {
            pairs.add(job, command.entity, command.target, payload);
        } else {
            pairs.set(job, command.entity, command.target, payload);
        }
    }
}

} // namespace model
