/// @file
/// The handle that identifies an entity.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stele {

/// A handle to an entity, made of a slot index and a generation. A slot is reused after a despawn,
/// with a higher generation, so an old handle never refers to the new entity. The default handle is
/// null, and all its bits are zero. A handle can be the key of an ordered or unordered container.
class Entity {
  public:
    /// The lowest index of a local entity. Local entities are never saved.
    static constexpr std::uint32_t first_local_index = 0xF000'0000;
    /// A generation that no entity has. A slot that reaches it is never used again.
    static constexpr std::uint32_t retired = 0xFFFF'FFFF;

    constexpr Entity() = default;
    /// An index of 0 gives the null handle, whatever the generation is.
    constexpr Entity(std::uint32_t index, std::uint32_t generation)
        : index_(index), generation_(index == 0 ? 0 : generation) {}

    /// Rebuilds a handle from the result of `bits`.
    [[nodiscard]] static constexpr Entity from_bits(std::uint64_t bits) {
        return {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)};
    }
    /// Parses the text form of a handle, such as `12v0`.
    [[nodiscard]] static std::optional<Entity> parse(std::string_view text);

    [[nodiscard]] constexpr std::uint32_t index() const { return index_; }
    [[nodiscard]] constexpr std::uint32_t generation() const { return generation_; }
    /// Returns the handle as one number. The numbers sort as handles do: by index, then by
    /// generation.
    [[nodiscard]] constexpr std::uint64_t bits() const {
        return std::uint64_t{index_} << 32 | generation_;
    }

    [[nodiscard]] constexpr bool is_local() const { return index_ >= first_local_index; }

    /// Whether the handle is not null. To find out whether the entity is alive, use `World::alive`.
    constexpr explicit operator bool() const { return index_ != 0; }
    friend constexpr auto operator<=>(Entity, Entity) = default;

  private:
    std::uint32_t index_ = 0;
    std::uint32_t generation_ = 0;
};

/// Formats a handle as its index and generation, such as `12v0`, or as `null`.
[[nodiscard]] std::string to_string(Entity entity);

} // namespace stele

/// @cond
template <> struct std::hash<stele::Entity> {
    std::size_t operator()(stele::Entity entity) const noexcept {
        return static_cast<std::size_t>(entity.bits() ^ entity.index());
    }
};
/// @endcond
