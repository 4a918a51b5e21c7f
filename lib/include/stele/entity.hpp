#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace stele {

/// A handle to an entity: a slot's index and the generation of its tenant. All zero is null.
class Entity {
  public:
    /// Indices from here up are those of local entities, which are never saved.
    static constexpr std::uint32_t first_local_index = 0xF000'0000;
    /// No entity has this generation: a slot that reaches it is never used again.
    static constexpr std::uint32_t retired = 0xFFFF'FFFF;

    constexpr Entity() = default;
    /// Index 0 gives null, whatever the generation.
    constexpr Entity(std::uint32_t index, std::uint32_t generation)
        : index_(index), generation_(index == 0 ? 0 : generation) {}

    /// The reverse of `bits`.
    [[nodiscard]] static constexpr Entity from_bits(std::uint64_t bits) {
        return {static_cast<std::uint32_t>(bits >> 32), static_cast<std::uint32_t>(bits)};
    }
    /// Reads the text form, `12v0`.
    [[nodiscard]] static std::optional<Entity> parse(std::string_view text);

    [[nodiscard]] constexpr std::uint32_t index() const { return index_; }
    [[nodiscard]] constexpr std::uint32_t generation() const { return generation_; }
    /// One number that sorts as handles do: by index, then by generation.
    [[nodiscard]] constexpr std::uint64_t bits() const {
        return std::uint64_t{index_} << 32 | generation_;
    }

    [[nodiscard]] constexpr bool is_local() const { return index_ >= first_local_index; }

    /// Whether the handle is not null. It may still be dead.
    constexpr explicit operator bool() const { return index_ != 0; }
    friend constexpr auto operator<=>(Entity, Entity) = default;

  private:
    std::uint32_t index_ = 0;
    std::uint32_t generation_ = 0;
};

/// `12v0`, or `null`.
[[nodiscard]] std::string to_string(Entity entity);

} // namespace stele

template <> struct std::hash<stele::Entity> {
    std::size_t operator()(stele::Entity entity) const noexcept {
        return static_cast<std::size_t>(entity.bits() ^ entity.index());
    }
};
