/// @file
/// Fast repeated access to one component type.
#pragma once

#include <stele/detail/parts.hpp>

namespace stele {

/// Reads and writes one component type, without looking the type up in each call. Get it from
/// `World::accessor`. Each function does what the `World` function of the same name does.
///
/// An accessor is valid as long as its world, or until a hot reload changes the layout of `T`. A
/// const world gives an `Accessor<const T>`, which can only read.
template <class T> class Accessor {
  public:
    [[nodiscard]] bool has(Entity entity) const { return get(entity) != nullptr; }
    [[nodiscard]] const T* get(Entity entity) const { return object<const T>(entity); }
    [[nodiscard]] T* edit(Entity entity) const
        requires(!std::is_const_v<T>)
    {
        return object<T>(entity);
    }

    /// Adds a component, as `World::add` does. For a component of many kilobytes, the accessor has
    /// no `add` or `set`. Use the world's functions, which keep such a value off the stack.
    Outcome add(Entity entity, T value = {}) const
        requires(!std::is_const_v<T> && !detail::Large<T>)
    {
        return detail::put_value(*world_, type(), entity, value, false);
    }
    Outcome set(Entity entity, T value) const
        requires(!std::is_const_v<T> && !detail::Large<T>)
    {
        return detail::put_value(*world_, type(), entity, value, true);
    }
    Outcome remove(Entity entity) const
        requires(!std::is_const_v<T>)
    {
        return detail::take_object(*world_, type(), entity);
    }

  private:
    friend class World;

    Accessor(detail::WorldData& world, detail::TypeData& type)
        : world_(&world), type_(&type), layout_changes_(type.layout_changes) {}

    [[nodiscard]] detail::TypeData& type() const {
        if (type_->layout_changes != layout_changes_) detail::refuse_accessor(*type_);
        return *type_;
    }
    template <class Object> [[nodiscard]] STELE_DETAIL_INLINE Object* object(Entity entity) const {
        const bool current = type_->layout_changes == layout_changes_;
        Object* found = nullptr;
        if (detail::find_quickly(*type_, current, entity, found)) return found;
        return detail::object_of<Object>(*world_, type(), entity);
    }

    detail::WorldData* world_;
    detail::TypeData* type_;
    std::uint32_t layout_changes_;
};

} // namespace stele
