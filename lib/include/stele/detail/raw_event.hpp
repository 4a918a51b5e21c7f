// Events, as compiled code hands them to the templates that give them a type.
#pragma once

#include <stele/detail/storage.hpp>
#include <stele/events.hpp>

#include <cstring>

namespace stele::detail {

enum class Hook : std::uint8_t { add, remove, pair, despawn, restore };

struct RawEvent {
    const TypeData* type = nullptr;
    Entity entity{};
    Entity target{};
    PairEvent::Kind kind = PairEvent::Kind::added;
    PairEvent::Cause cause = PairEvent::Cause::direct;
    /// A payload, at any alignment and only until the world next changes; or null.
    const void* payload = nullptr;
};

PairEvent pair_event(const RawEvent& raw);
Value payload_value(const RawEvent& raw);

template <class R> Event<R> event_of(const RawEvent& raw) {
    Event<R> event{pair_event(raw), {}};
    if (raw.payload == nullptr) return event;
    if constexpr (std::is_same_v<R, Value>) {
        event.payload = payload_value(raw);
    } else {
        std::memcpy(static_cast<void*>(&event.payload.emplace()), raw.payload, sizeof(R));
    }
    return event;
}

} // namespace stele::detail
