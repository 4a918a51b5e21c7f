#include "world/observers.hpp"

#include "world/core.hpp"

namespace stele {

using namespace detail;

ObserverId Observers::add(Hook hook, LiveType* type, std::function<void(const Notice&)> call) {
    core_.require_open("add an observer");
    ObserverList& home = type == nullptr ? any_[index(hook)] : type->observers[index(hook)];
    auto list = home == nullptr ? std::vector<std::shared_ptr<Observer>>() : *home;
    const ObserverId id{++last_id_};
    list.push_back(std::make_shared<Observer>(Observer{id, std::move(call)}));
    home = std::make_shared<ObserverList::element_type>(std::move(list));
    homes_.emplace(id, &home);
    return id;
}

bool Observers::remove(ObserverId id) {
    core_.require_open("remove an observer");
    const auto found = homes_.find(id);
    if (found == homes_.end()) return false;
    ObserverList& home = *found->second;
    homes_.erase(found);
    auto list = *home;
    const auto at = std::ranges::find(list, id, [](const auto& observer) { return observer->id; });
    (*at)->removed = true;
    list.erase(at);
    home = list.empty() ? nullptr : std::make_shared<ObserverList::element_type>(std::move(list));
    return true;
}

void Observers::call_all(const ObserverList& list, const Notice& notice) {
    if (list == nullptr) return;
    for (const std::shared_ptr<Observer>& observer : *list) {
        if (!observer->removed) core_.guard([&] { observer->call(notice); });
    }
}

void Observers::tell(Hook hook, const Notice& notice) {
    const Hold hold(core_);
    // Copies, since a callback may replace the lists.
    call_all(ObserverList(any_[index(hook)]), notice);
    if (hook != Hook::despawn) {
        call_all(ObserverList(live(*notice.type).observers[index(hook)]), notice);
    }
}

void Observers::tell_restore() const {
    const ObserverList hooks = any_[index(Hook::restore)];
    if (hooks == nullptr) return;
    std::exception_ptr first;
    for (const std::shared_ptr<Observer>& hook : *hooks) {
        if (hook->removed) continue;
        const std::exception_ptr thrown = attempt([&] { hook->call({}); });
        if (!first) first = thrown;
    }
    if (first) std::rethrow_exception(first);
}

void Observers::dispatch_posted() {
    dispatching_ = true;
    while (!posted_.empty()) {
        EventLog::Entry entry = posted_.pop();
        payload_.assign(entry.payload.begin(), entry.payload.end());
        entry.payload = payload_;
        tell(live(*entry.type).is_relation() ? Hook::pair : Hook::add, entry.notice());
    }
    dispatching_ = false;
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
