// The game's callbacks, and the events that wait for them. `ObserverDispatcher` calls them.
#pragma once

#include "world/events/event_log.hpp"
#include "world/storage/live_type.hpp"

#include <functional>
#include <utility>

namespace stele::detail {

struct Observer {
    ObserverId id;
    std::function<void(const RawEvent&)> call;
    /// The library that added it.
    Build build = nullptr;
    /// Whether it takes a component or payload as a C++ object.
    bool reads_objects = false;
    bool removed = false;
};

class Observers {
  public:
    /// For any type if `type` is null. It gives the observer its id.
    ObserverId add(Hook hook, LiveType* type, Observer observer);
    bool remove(ObserverId id);
    [[nodiscard]] std::vector<ObserverId> added_by(Build build) const;
    void clear() {
        for (const auto& [id, home] : std::exchange(homes_, {})) home->reset();
    }

    [[nodiscard]] bool empty() const { return homes_.empty(); }
    [[nodiscard]] bool watch(Hook hook) const { return any_[index(hook)] != nullptr; }
    [[nodiscard]] bool watch(Hook hook, const LiveType& type) const {
        return !empty() && !type.carried && (watch(hook) || type.observers[index(hook)] != nullptr);
    }

    /// Those for any type.
    [[nodiscard]] ObserverList of(Hook hook) const { return any_[index(hook)]; }
    static ObserverList of(Hook hook, const LiveType& type) { return type.observers[index(hook)]; }

    /// Calls the hooks under no lock, and then throws the first exception that one did.
    void notify_restore() const;

    void post(const EventLog::Entry& event) {
        posted_.push(event);
        waiting_ = true;
    }
    void post_addition(const LiveType& component, Entity entity) {
        if (watch(Hook::add, component)) post_watched(component, entity);
    }
    [[nodiscard]] bool may_have_posted() const { return waiting_; }
    /// The oldest. Its payload is valid until the next call.
    std::optional<RawEvent> take_posted();
    void drop_posted() { posted_.keep_first(0); }

  private:
    static constexpr std::size_t index(Hook hook) { return static_cast<std::size_t>(hook); }
    STELE_DETAIL_NOINLINE void post_watched(const LiveType& component, Entity entity) {
        post({&component, entity, {}});
    }

    std::array<ObserverList, 5> any_;
    std::map<ObserverId, ObserverList*> homes_;
    std::uint64_t last_id_ = 0;
    EventLog posted_;
    /// If not, nothing is posted.
    bool waiting_ = false;
    /// That of the event last taken.
    Bytes payload_;
};

} // namespace stele::detail
