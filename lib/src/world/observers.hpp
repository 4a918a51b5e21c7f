// The game's callbacks.
//
// They are called only when the world is whole: before an operation has changed anything, or after
// it has changed everything. What happens in between is posted, and told afterwards.
#pragma once

#include "world/event_log.hpp"
#include "world/live_type.hpp"

#include <functional>

namespace stele::detail {

struct Observer {
    ObserverId id;
    std::function<void(const Notice&)> call;
    bool removed = false;
};

class Observers {
  public:
    explicit Observers(Core& core) : core_(core) {}

    /// For any type if `type` is null.
    ObserverId add(Hook hook, LiveType* type, std::function<void(const Notice&)> call);
    bool remove(ObserverId id);
    void clear();

    [[nodiscard]] bool empty() const { return homes_.empty(); }
    [[nodiscard]] bool watch(Hook hook) const { return any_[index(hook)] != nullptr; }
    [[nodiscard]] bool watch(Hook hook, const LiveType& type) const {
        return !empty() && !type.carried && (watch(hook) || type.observers[index(hook)] != nullptr);
    }

    /// Calls them now, under a lock.
    void tell(Hook hook, const Notice& notice);
    void tell_removal(const LiveType& component, Entity entity) {
        if (watch(Hook::remove, component)) tell(Hook::remove, {&component, entity});
    }
    /// Calls the hooks under no lock, and then throws the first exception that one did.
    void tell_restore() const;

    void post(const EventLog::Entry& event) {
        posted_.push(event);
        waiting_ = true;
    }
    void post_addition(const LiveType& component, Entity entity) {
        if (watch(Hook::add, component)) post_watched(component, entity);
    }
    /// Tells what was posted, unless a caller further up is doing so.
    void dispatch() {
        if (waiting_ && !dispatching_) dispatch_posted();
    }
    void drop_posted() { posted_.keep_first(0); }

  private:
    static constexpr std::size_t index(Hook hook) { return static_cast<std::size_t>(hook); }
    void call_all(Hook hook, const ObserverList& list, const Notice& notice, bool interrupts);
    void post_watched(const LiveType& component, Entity entity);
    void dispatch_posted();

    Core& core_;
    std::array<ObserverList, 5> any_;
    std::map<ObserverId, ObserverList*> homes_;
    std::uint64_t last_id_ = 0;
    EventLog posted_;
    /// If not, nothing is posted.
    bool waiting_ = false;
    bool dispatching_ = false;
    /// That of the event being told.
    Bytes payload_;
};

} // namespace stele::detail
