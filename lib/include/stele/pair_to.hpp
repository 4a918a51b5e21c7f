#pragma once

#include <stele/detail/storage.hpp>

namespace stele {

/// A pair, where a spawn, a template or a batch takes components: `PairTo<ChildOf>(parent)`. One
/// whose target is dead by then is left out.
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
