// Calling the game's observers.
//
// They are called only when the world is whole: before an operation has changed anything, or after
// it has changed everything. What happens in between is posted, and dispatched afterwards.
#pragma once

#include "base/attempt.hpp"
#include "world/commands/pending_writes.hpp"

namespace stele::detail {

class ObserverDispatcher {
  public:
    ObserverDispatcher(Observers& observers, LockState& lock, PendingWrites& pending)
        : observers_(observers), lock_(lock), pending_(pending) {}

    /// Calls them now, under a lock.
    STELE_DETAIL_NOINLINE void notify(Hook hook, const RawEvent& raw) {
        const bool interrupts = pending_.in_operation();
        const InternalLock internal(lock_);
        // The lists are copies, since a callback may replace them.
        call_all(hook, observers_.of(hook), raw, interrupts);
        if (hook != Hook::despawn) {
            call_all(hook, Observers::of(hook, live(*raw.type)), raw, interrupts);
        }
    }

    void notify_removal(const LiveType& component, Entity entity) {
        if (observers_.watch(Hook::remove, component)) notify(Hook::remove, {&component, entity});
    }
    /// Calls them for what was posted, unless a caller further up is doing so.
    void dispatch() {
        if (observers_.may_have_posted() && !dispatching_) dispatch_posted();
    }
    /// Keeps what `action` throws in `failure`, unless that has an exception already.
    template <class Action> void guard(const Action& action) {
        std::exception_ptr thrown = attempt(action);
        if (!failure) failure = std::move(thrown);
    }

    std::exception_ptr failure;

  private:
    void call_all(Hook hook, const ObserverList& list, const RawEvent& raw, bool interrupts) {
        if (list == nullptr) return;
        const PendingWrites::Subject subject{hook == Hook::despawn ? nullptr : &live(*raw.type),
                                             raw.entity,
                                             hook == Hook::despawn || hook == Hook::remove};
        for (const std::shared_ptr<Observer>& observer : *list) {
            if (observer->removed) continue;
            const PendingWrites::Caller outer = pending_.caller();
            guard([&] {
                pending_.begin_observer(subject);
                observer->call(raw);
            });
            pending_.end_observer(outer, interrupts);
        }
    }

    STELE_DETAIL_NOINLINE void dispatch_posted() {
        dispatching_ = true;
        while (const std::optional<RawEvent> raw = observers_.take_posted()) {
            notify(live(*raw->type).is_relation() ? Hook::pair : Hook::add, *raw);
        }
        dispatching_ = false;
    }

    Observers& observers_;
    LockState& lock_;
    PendingWrites& pending_;
    bool dispatching_ = false;
};

} // namespace stele::detail
