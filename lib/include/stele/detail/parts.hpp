// Components and pairs on their way into a world.
#pragma once

#include <stele/outcome.hpp>
#include <stele/pair_to.hpp>

#include <tuple>

namespace stele::detail {

/// Constructs `count` copies.
using Copy = void (*)(void* to, const void* from, std::size_t count);

/// A component to move or copy from, or a pair.
struct Part {
    TypeData* type = nullptr;
    void* object = nullptr;
    /// Null for a component.
    const Entity* target = nullptr;
    /// If not zero, each entity has its own object and target, this many bytes after the last.
    std::size_t stride = 0;
    /// If null, a component is moved from.
    Copy copy = nullptr;
};

template <class T> inline constexpr bool is_pair = false;
template <class R> inline constexpr bool is_pair<PairTo<R>> = true;

/// A relation can come several times, with different targets.
template <class... Ts> inline constexpr bool all_distinct = true;
template <class T, class... Rest>
inline constexpr bool all_distinct<T, Rest...> =
    (is_pair<T> || (!std::is_same_v<const T, const Rest> && ...)) && all_distinct<Rest...>;

template <class T> TypeData& component_of(const WorldData& world) {
    static_assert(!is_pair<T>,
                  "stele: a PairTo is for spawns, templates and batches; use relation<R>()");
    return world.type<T>(Role::component);
}

template <class T> Part moved_part(const WorldData& world, T& value) {
    return {&world.type<T>(Role::component), &value};
}

template <class R> Part moved_part(const WorldData& world, PairTo<R>& pair) {
    return {&world.type<R>(Role::relation), &pair.payload, &pair.target};
}

template <class T> Part copied_part(const WorldData& world, T& value) {
    static_assert(std::is_copy_constructible_v<T>,
                  "stele: this component cannot be copied; make one for each entity instead");
    Part part = moved_part(world, value);
    if constexpr (!is_pair<T> && std::is_copy_constructible_v<T>) {
        part.copy = [](void* to, const void* from, std::size_t count) noexcept {
            std::uninitialized_fill_n(static_cast<T*>(to), count, *static_cast<const T*>(from));
        };
    }
    return part;
}

template <class... Ts>
std::array<Part, sizeof...(Ts)> moved_parts([[maybe_unused]] const WorldData& world,
                                            Ts&... values) {
    static_assert(all_distinct<Ts...>, "stele: a spawn lists a component twice");
    return {moved_part(world, values)...};
}

/// The parts of a spawn that has a large one. They live as long as this does.
template <class... Ts> class BoxedParts {
  public:
    template <class... Given>
    explicit BoxedParts(const WorldData& world, Given&&... values)
        : boxes_(boxed(std::forward<Given>(values))...),
          parts_(std::apply([&](auto&... each) { return moved_parts(world, *each...); }, boxes_)) {}

    operator std::span<const Part>() const { return parts_; } // NOLINT(google-explicit-constructor)

  private:
    std::tuple<Boxed<Ts>...> boxes_;
    std::array<Part, sizeof...(Ts)> parts_;
};

template <class... Given>
BoxedParts(const WorldData&, Given&&...) -> BoxedParts<std::decay_t<Given>...>;

template <class T>
inline constexpr bool is_plain_component =
    std::is_trivially_copyable_v<T> && std::is_trivially_move_constructible_v<T> && !is_pair<T>;

// Changes for components of plain bytes, which the caller must write at once, at the places that
// these give. If a change needs any more than a row, they do nothing and return null.
/// `signature` is a hint, which is the same for each spawn with the same list of components.
Entity spawn_uninitialized(WorldData& world, const void* signature,
                           std::span<TypeData* const> components, void** places);
void* put_uninitialized(WorldData& world, TypeData& type, Entity entity, bool overwrite);

template <class T> STELE_DETAIL_INLINE void initialize_component(void* place, T& value) {
    if constexpr (needs_storage<T>) ::new (place) T(std::move(value));
}

/// `add`, or with `overwrite` `set`. The object is moved from.
Outcome put_object(WorldData& world, TypeData& type, Entity entity, void* object, bool overwrite);
Outcome take_object(WorldData& world, TypeData& type, Entity entity);

template <class T>
STELE_DETAIL_INLINE Outcome put_value(WorldData& world, TypeData& type, Entity entity, T& value,
                                      bool overwrite) {
    if constexpr (is_plain_component<T>) {
        if (void* place = put_uninitialized(world, type, entity, overwrite)) {
            initialize_component(place, value);
            return Outcome(true);
        }
        // Only a copy's address is taken, so that the value can stay in registers.
        T copy(std::move(value));
        return put_object(world, type, entity, &copy, overwrite);
    } else {
        return put_object(world, type, entity, &value, overwrite);
    }
}

struct KeptPart;

/// A part that a template or a batch keeps. It can be destroyed after its world.
struct OwnedPart {
    Part part;
    /// What `part` points into.
    std::shared_ptr<KeptPart> kept;
};

/// `owner` holds the part's object, which `build` made.
OwnedPart keep_part(WorldData& world, Part part, std::shared_ptr<void> owner, Build build);

template <class T> OwnedPart owned_part(WorldData& world, T&& value) {
    auto owner = std::make_shared<std::decay_t<T>>(std::forward<T>(value));
    const Part part = copied_part(world, *owner);
    return keep_part(world, part, std::move(owner), this_build());
}

/// Where a spawn takes its index from.
enum class Ids : std::uint8_t { saved, local };

} // namespace stele::detail
