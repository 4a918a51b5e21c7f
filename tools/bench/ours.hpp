// The reference world in stele.
#pragma once

#include "reference.hpp"

#include <stele/stele.hpp>

namespace bench {

inline std::size_t number(stele::Entity entity) { return entity.index() - 1; }

/// `Burning` and `Likes` are in the aspects given.
stele::Schema reference_schema(const std::string& aspect = "",
                               const std::string& likes_aspect = "");

struct Ours {
    explicit Ours(std::size_t entities, bool with_likes = true, const std::string& aspect = "",
                  const std::string& likes_aspect = "");

    stele::World world;
    /// By number.
    std::vector<stele::Entity> ids;
};

std::uint64_t digest(const stele::World& world);

} // namespace bench
