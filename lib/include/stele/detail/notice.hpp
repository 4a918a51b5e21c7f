// Events, as compiled code hands them to the templates that give them a type.
#pragma once

#include <stele/detail/storage.hpp>
#include <stele/events.hpp>

#include <cstring>

namespace stele::detail {

enum class Hook : std::uint8_t { add, remove, pair, despawn, restore };

struct Notice {
    const TypeData* type = nullptr;
    Entity entity{};
    Entity target{};
    PairEvent::Kind kind = PairEvent::Kind::added;
    PairEvent::Cause cause = PairEvent::Cause::direct;
    /// A payload, at any alignment and only until the world next changes; or null.
    const void* payload = nullptr;
};

PairEvent pair_event(const Notice& notice);
Value payload_value(const Notice& notice);

template <class R> Event<R> event_of(const Notice& notice) {
    Event<R> event{pair_event(notice), {}};
    if (notice.payload == nullptr) return event;
    if constexpr (std::is_same_v<R, Value>) {
        event.payload = payload_value(notice);
    } else {
        std::memcpy(static_cast<void*>(&event.payload.emplace()), notice.payload, sizeof(R));
    }
    return event;
}

} // namespace stele::detail
