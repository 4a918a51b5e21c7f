// Makes new objects of their saved parts. Most are default constructed and then filled. One that
// has no default constructor comes from its adapter, or is put together from parts that do.
#pragma once

#include <stele/detail/binding.hpp>
#include <stele/detail/large.hpp>

#include <memory>
#include <new>

namespace stele::detail {

template <class T> T& as(void* object) { return *static_cast<T*>(object); }

template <class T>
concept HasAdapter = !requires { typename Adapter<T>::NotSpecialised; };

/// The standard's trait can remember a wrong answer for a class that is nested in another.
template <class T>
concept HasDefault = requires { ::new T(); };

/// Whether a `T` can be put together from its parts. Tuples and their like specialise it.
template <class T> inline constexpr bool can_assemble = false;

template <class T>
concept Constructible = HasDefault<T> || HasAdapter<T> || can_assemble<T>;

template <class T>
concept MovablePart = Constructible<T> && std::is_move_constructible_v<T>;

/// Calls `use` with a default constructed object, which is on the stack unless it is large.
template <class T, class Use> auto with_new(const Use& use) {
    struct Holder {
        T object{};
    };
    if constexpr (Large<Holder>) {
        return use(std::make_unique<Holder>()->object);
    } else {
        Holder holder;
        return use(holder.object);
    }
}

/// Calls `use` with a part that it may move from, unless the part cannot be had.
template <class T, class Use>
void with_part(const Source& source, std::size_t part, const Use& use) {
    static_assert(Constructible<T>,
                  "stele: a load cannot make this type; give it a default constructor, or an "
                  "initialiser for each field, or a stele::Adapter");
    if constexpr (HasDefault<T>) {
        with_new<T>([&](T& object) {
            if (source.fill(part, std::addressof(object))) use(object);
        });
    } else {
        source.create(part, [&](void* made) { use(as<T>(made)); });
    }
}

/// Null if the part cannot be had.
template <class T> std::unique_ptr<T> new_part(const Source& source, std::size_t part) {
    std::unique_ptr<T> made;
    with_part<T>(source, part, [&](T& object) { made = std::make_unique<T>(std::move(object)); });
    return made;
}

/// Gives an object the value of another, even if its type has const members.
template <class T> void replace(void* object, void* from) {
    if constexpr (std::is_move_assignable_v<T>) {
        as<T>(object) = std::move(as<T>(from));
    } else {
        std::destroy_at(&as<T>(object));
        ::new (object) T(std::move(as<T>(from)));
    }
}

} // namespace stele::detail
