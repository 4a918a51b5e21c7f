#include <stele/entity.hpp>

#include <charconv>

namespace stele {

std::optional<Entity> Entity::parse(std::string_view text) {
    const char* const end = text.data() + text.size();
    std::uint32_t index = 0;
    std::uint32_t generation = 0;
    const auto first = std::from_chars(text.data(), end, index);
    if (first.ec != std::errc{} || index == 0 || first.ptr == end || *first.ptr != 'v') {
        return std::nullopt;
    }
    const auto second = std::from_chars(first.ptr + 1, end, generation);
    if (second.ec != std::errc{} || second.ptr != end) return std::nullopt;
    return Entity(index, generation);
}

std::string to_string(Entity entity) {
    if (!entity) return "null";
    return std::to_string(entity.index()) + 'v' + std::to_string(entity.generation());
}

} // namespace stele
