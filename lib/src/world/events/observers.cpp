#include "world/events/observers.hpp"

#include "base/attempt.hpp"

namespace stele::detail {

ObserverId Observers::add(Hook hook, LiveType* type, Observer observer) {
    ObserverList& home = type == nullptr ? any_[index(hook)] : type->observers[index(hook)];
    auto list = home == nullptr ? std::vector<std::shared_ptr<Observer>>() : *home;
    const ObserverId id{++last_id_};
    observer.id = id;
    list.push_back(std::make_shared<Observer>(std::move(observer)));
    home = std::make_shared<ObserverList::element_type>(std::move(list));
    homes_.emplace(id, &home);
    return id;
}

bool Observers::remove(ObserverId id) {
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

std::vector<ObserverId> Observers::added_by(Build build) const {
    std::vector<ObserverId> found;
    for (const auto& [id, home] : homes_) {
        const auto at = std::ranges::lower_bound(**home, id, {}, &Observer::id);
        if ((*at)->build == build) found.push_back(id);
    }
    return found;
}

void Observers::notify_restore() const {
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

std::optional<RawEvent> Observers::take_posted() {
    waiting_ = !posted_.empty();
    if (!waiting_) return std::nullopt;
    EventLog::Entry entry = posted_.pop();
    payload_.assign(entry.payload.begin(), entry.payload.end());
    entry.payload = payload_;
    return entry.raw();
}

} // namespace stele::detail
