#include "world/observers.hpp"

#include "world/core.hpp"

namespace stele::detail {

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

void Observers::clear() {
    for (const auto& [id, home] : std::exchange(homes_, {})) home->reset();
}

void Observers::call_all(Hook hook, const ObserverList& list, const Notice& notice,
                         bool interrupts) {
    if (list == nullptr) return;
    const PendingWrites::Subject subject{hook == Hook::despawn ? nullptr : &live(*notice.type),
                                         notice.entity,
                                         hook == Hook::despawn || hook == Hook::remove};
    for (const std::shared_ptr<Observer>& observer : *list) {
        if (observer->removed) continue;
        core_.guard([&] {
            const PendingWrites::ObserverCall call(core_.pending, subject, interrupts);
            observer->call(notice);
        });
    }
}

void Observers::tell(Hook hook, const Notice& notice) {
    const bool interrupts = core_.pending.in_operation();
    const Hold hold(core_);
    // Copies, since a callback may replace the lists.
    call_all(hook, ObserverList(any_[index(hook)]), notice, interrupts);
    if (hook != Hook::despawn) {
        call_all(hook, ObserverList(live(*notice.type).observers[index(hook)]), notice, interrupts);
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

STELE_DETAIL_APART void Observers::post_watched(const LiveType& component, Entity entity) {
    post({&component, entity, {}});
}

STELE_DETAIL_APART void Observers::dispatch_posted() {
    dispatching_ = true;
    while (!posted_.empty()) {
        EventLog::Entry entry = posted_.pop();
        payload_.assign(entry.payload.begin(), entry.payload.end());
        entry.payload = payload_;
        tell(live(*entry.type).is_relation() ? Hook::pair : Hook::add, entry.notice());
    }
    waiting_ = false;
    dispatching_ = false;
}

} // namespace stele::detail
