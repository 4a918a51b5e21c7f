// From raw events to what the game's callbacks take.
#include <stele/events.hpp>

#include "world/core/core.hpp"

namespace stele {

using namespace detail;

PairEvent detail::pair_event(const RawEvent& raw) {
    return {raw.kind, raw.cause, raw.entity, raw.target, live(*raw.type).declared.get()};
}

Value detail::payload_value(const RawEvent& raw) {
    const LiveType& type = live(*raw.type);
    const ObjectArray aligned(type.objects, 1);
    type.objects.copy_payload(aligned.data(), raw.payload);
    return type.to_value(aligned.data());
}

std::size_t detail::count_unread(const TypeData& reader) {
    return static_cast<const LiveReader&>(reader).log().size();
}

bool detail::read_next(WorldData& world, TypeData& reader, RawEvent& raw) {
    auto& events = static_cast<LiveReader&>(reader);
    commands_of(world).lock.require_mutable("read", &events);
    if (events.log().empty()) return false;
    raw = events.pop().raw();
    return true;
}

namespace {

template <class Signature> std::function<Signature> callable(std::function<Signature> observer) {
    if (!observer) misuse("an observer needs a function to call");
    return observer;
}

auto with_declaration(std::function<void(Entity, const Declaration&)> observer) {
    return [call = callable(std::move(observer))](const RawEvent& raw) {
        call(raw.entity, *live(*raw.type).declared);
    };
}

auto with_entity(std::function<void(Entity)> observer) {
    return [call = callable(std::move(observer))](const RawEvent& raw) { call(raw.entity); };
}

} // namespace

ObserverId World::observe(Hook hook, TypeData* type, std::function<void(const RawEvent&)> observer,
                          Build build, bool reads_objects) {
    commands_of(*data_).lock.require_mutable("add an observer");
    return core_of(*this).observers.add(hook, static_cast<LiveType*>(type),
                                        {{}, std::move(observer), build, reads_objects});
}

bool World::remove_observer(ObserverId id) {
    commands_of(*data_).lock.require_mutable("remove an observer");
    return core_of(*this).observers.remove(id);
}

ObserverId World::on_add(std::function<void(Entity, const Declaration&)> observer, Build build) {
    return observe(Hook::add, nullptr, with_declaration(std::move(observer)), build);
}

ObserverId World::on_remove(std::function<void(Entity, const Declaration&)> observer, Build build) {
    return observe(Hook::remove, nullptr, with_declaration(std::move(observer)), build);
}

ObserverId World::on_add(std::string_view component, std::function<void(Entity)> observer,
                         Build build) {
    return observe(Hook::add, &data_->named_type(Role::component, component),
                   with_entity(std::move(observer)), build);
}

ObserverId World::on_remove(std::string_view component, std::function<void(Entity)> observer,
                            Build build) {
    return observe(Hook::remove, &data_->named_type(Role::component, component),
                   with_entity(std::move(observer)), build);
}

ObserverId World::on_pair(std::function<void(const PairEvent&)> observer, Build build) {
    return observe(
        Hook::pair, nullptr,
        [call = callable(std::move(observer))](const RawEvent& raw) { call(pair_event(raw)); },
        build);
}

ObserverId World::on_pair(std::string_view relation,
                          std::function<void(const Event<Value>&)> observer, Build build) {
    return observe(
        Hook::pair, &data_->named_type(Role::relation, relation),
        [call = callable(std::move(observer))](const RawEvent& raw) { call(event_of<Value>(raw)); },
        build);
}

ObserverId World::on_despawn(std::function<void(const DespawnEvent&)> observer, Build build) {
    return observe(
        Hook::despawn, nullptr,
        [call = callable(std::move(observer))](const RawEvent& raw) {
            call({raw.entity, raw.type == nullptr ? nullptr : live(*raw.type).declared.get(),
                  raw.target});
        },
        build);
}

ObserverId World::on_restore(std::function<void()> hook, Build build) {
    return observe(
        Hook::restore, nullptr, [call = callable(std::move(hook))](const RawEvent&) { call(); },
        build);
}

} // namespace stele
