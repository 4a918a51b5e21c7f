/// @file
/// Giving an entity a pair when it is spawned.
#pragma once

#include <stele/detail/storage.hpp>

namespace stele {

/// A pair that you pass among the components of a spawn, a `Template` or a `Batch`, as in
/// `PairTo<ChildOf>(parent)`. The entity that receives it is the source. The pair is left out if
/// its target is dead by then.
template <class R> struct PairTo {
    PairTo() = default;
    explicit PairTo(Entity to) : target(to) {
        static_assert(!detail::needs_storage<R>, "stele: this relation has a payload; pass one");
    }
    PairTo(Entity to, const R& value) : target(to), payload(value) {
        static_assert(detail::needs_storage<R>, "stele: this relation is a tag and has no payload");
    }

    Entity target;
    R payload{};
};

} // namespace stele
