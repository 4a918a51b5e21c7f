#include "world/pins.hpp"

#include "world/live_relation.hpp"

namespace stele::detail {
namespace {

[[noreturn]] void refuse_pinned(std::string_view action, const Pins::Pin& pin) {
    misuse(cat("cannot ", action, " while the ", pin.relation->name(),
               pin.side == Side::targets ? " targets of " : " sources of ", pin.entity,
               " are being visited"));
}

/// Whether the pinned list has a pair whose other end is `other`.
bool lists(const Pins::Pin& pin, Entity other) {
    return pin.side == Side::targets ? pin.relation->has(pin.entity, other)
                                     : pin.relation->has(other, pin.entity);
}

} // namespace

Pins::Held::Held(Pins& pins, const Pin& pin) : pins_(pins), pin_(pin) {
    const std::scoped_lock lock(pins_.mutex_);
    pins_.pins_.push_back(pin);
}

Pins::Held::~Held() {
    const std::scoped_lock lock(pins_.mutex_);
    pins_.pins_.erase(std::ranges::find(pins_.pins_, pin_));
}

void Pins::check_pairs(const LiveRelation& relation, Entity source, Entity target) const {
    for (const Pin& pin : pins_) {
        const Entity near = pin.side == Side::targets ? source : target;
        const Entity far = pin.side == Side::targets ? target : source;
        if (pin.relation == &relation && (near ? near == pin.entity : !far || lists(pin, far))) {
            refuse_pinned("change those pairs", pin);
        }
    }
}

void Pins::require_addable(const LiveRelation& relation, Entity source, Entity target) const {
    for (const Pin& pin : pins_) {
        if (pin.relation != &relation) continue;
        const bool replaces =
            relation.options().exclusive && pin.side == Side::sources && lists(pin, source);
        if (replaces || pin.entity == (pin.side == Side::targets ? source : target)) {
            refuse_pinned("change those pairs", pin);
        }
    }
}

void Pins::require_despawnable(Entity victim) const {
    for (const Pin& pin : pins_) {
        const bool pair_stays = pin.side == Side::targets &&
                                pin.relation->options().on_target_despawn == Cleanup::ignore;
        if (victim == pin.entity || (!pair_stays && lists(pin, victim))) {
            refuse_pinned(cat("despawn ", victim), pin);
        }
    }
}

void Pins::require_none(std::string_view action) const {
    if (!empty()) refuse_pinned(action, pins_[0]);
}

} // namespace stele::detail
