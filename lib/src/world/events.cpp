// From notices to what the game's callbacks take.
#include <stele/events.hpp>

#include "world/core.hpp"

namespace stele {

using namespace detail;

PairEvent detail::pair_event(const Notice& notice) {
    return {notice.kind, notice.cause, notice.entity, notice.target,
            live(*notice.type).declared.get()};
}

Value detail::payload_value(const Notice& notice) {
    const LiveType& type = live(*notice.type);
    const Objects aligned(type.objects, 1);
    copy_bytes(aligned.data(), notice.payload, type.objects.size());
    return type.to_value(aligned.data());
}

namespace {

template <class Signature> std::function<Signature> callable(std::function<Signature> observer) {
    if (!observer) misuse("an observer needs a function to call");
    return observer;
}

auto with_declaration(std::function<void(Entity, const Declaration&)> observer) {
    return [call = callable(std::move(observer))](const Notice& notice) {
        call(notice.entity, *live(*notice.type).declared);
    };
}

auto with_entity(std::function<void(Entity)> observer) {
    return [call = callable(std::move(observer))](const Notice& notice) { call(notice.entity); };
}

} // namespace

ObserverId World::observe(Hook hook, TypeData* type, std::function<void(const Notice&)> observer) {
    return core_of(*this).observers.add(hook, static_cast<LiveType*>(type), std::move(observer));
}

bool World::remove_observer(ObserverId id) { return core_of(*this).observers.remove(id); }

ObserverId World::on_add(std::function<void(Entity, const Declaration&)> observer) {
    return observe(Hook::add, nullptr, with_declaration(std::move(observer)));
}

ObserverId World::on_remove(std::function<void(Entity, const Declaration&)> observer) {
    return observe(Hook::remove, nullptr, with_declaration(std::move(observer)));
}

ObserverId World::on_add(std::string_view component, std::function<void(Entity)> observer) {
    return observe(Hook::add, &data_->named_type(Role::component, component),
                   with_entity(std::move(observer)));
}

ObserverId World::on_remove(std::string_view component, std::function<void(Entity)> observer) {
    return observe(Hook::remove, &data_->named_type(Role::component, component),
                   with_entity(std::move(observer)));
}

ObserverId World::on_pair(std::function<void(const PairEvent&)> observer) {
    return observe(
        Hook::pair, nullptr,
        [call = callable(std::move(observer))](const Notice& notice) { call(pair_event(notice)); });
}

ObserverId World::on_pair(std::string_view relation,
                          std::function<void(const Event<Value>&)> observer) {
    return observe(Hook::pair, &data_->named_type(Role::relation, relation),
                   [call = callable(std::move(observer))](const Notice& notice) {
                       call(event_of<Value>(notice));
                   });
}

ObserverId World::on_despawn(std::function<void(const DespawnEvent&)> observer) {
    return observe(Hook::despawn, nullptr,
                   [call = callable(std::move(observer))](const Notice& notice) {
                       call({notice.entity,
                             notice.type == nullptr ? nullptr : live(*notice.type).declared.get(),
                             notice.target});
                   });
}

ObserverId World::on_restore(std::function<void()> hook) {
    return observe(Hook::restore, nullptr,
                   [call = callable(std::move(hook))](const Notice&) { call(); });
}

} // namespace stele
