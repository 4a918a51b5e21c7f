// EnTT's ids as stele's entities.
#pragma once

#include <stele/adapter.hpp>
#include <stele/entity.hpp>

#include <entt/entity/entity.hpp>

namespace stele {

/// Saves an EnTT id as an `Entity`, so that the `stele` tool can follow it and a merge can renumber
/// it. The saved index is one higher than EnTT's, because index 0 is null in stele. The saved
/// generation is EnTT's version.
///
/// `entt::entity` has this adapter already. Give it to an entity type of your own like this:
///
///     template <> struct stele::Adapter<Unit> : stele::EnttAdapter<Unit> {};
template <class Id> struct EnttAdapter {
    using Traits = entt::entt_traits<Id>;
    static constexpr bool depends_only_on_value = true;

    static Entity save(Id id, Context = {}) {
        const auto index = Traits::to_entity(id);
        if (index == Traits::entity_mask) return {};
        return {static_cast<std::uint32_t>(index + 1),
                static_cast<std::uint32_t>(Traits::to_version(id))};
    }
    static Result<Id> load(Entity entity, Context = {}) {
        if (!entity) return Id(entt::null);
        // Ids without versions take whatever generation a merge has given them.
        if (entity.index() > Traits::entity_mask ||
            (Traits::version_mask != 0 && entity.generation() > Traits::version_mask)) {
            return does_not_fit(entity);
        }
        return Traits::construct(static_cast<typename Traits::entity_type>(entity.index() - 1),
                                 static_cast<typename Traits::version_type>(entity.generation()));
    }
    /// @cond
    static Error does_not_fit(Entity entity) {
        return {ErrorCode::limit, to_string(entity) + " does not fit the bits of an EnTT id"};
    }
    /// @endcond

    static_assert(Traits::entity_mask <= UINT32_MAX && Traits::version_mask <= UINT32_MAX,
                  "stele: an id's index and its version can have at most 32 bits each");
};

/// Saves `entt::entity` as `EnttAdapter` describes.
template <> struct Adapter<entt::entity> : EnttAdapter<entt::entity> {};

} // namespace stele
