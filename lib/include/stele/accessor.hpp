#pragma once

#include <stele/detail/storage.hpp>

namespace stele {

/// A world's `has`, `get` and `edit` for one component, which need not find the type in each call.
/// It is valid as long as its world. That of a const world is an `Accessor<const T>`.
template <class T> class Accessor {
  public:
    [[nodiscard]] bool has(Entity entity) const { return get(entity) != nullptr; }
    [[nodiscard]] const T* get(Entity entity) const { return object<const T>(entity); }
    [[nodiscard]] T* edit(Entity entity) const
        requires(!std::is_const_v<T>)
    {
        return object<T>(entity);
    }

  private:
    friend class World;

    Accessor(const detail::WorldData& world, const detail::TypeData& type)
        : world_(&world), type_(&type), layout_changes_(type.layout_changes) {}

    template <class Object> [[nodiscard]] STELE_DETAIL_INLINE Object* object(Entity entity) const {
        const bool current = type_->layout_changes == layout_changes_;
        Object* found = nullptr;
        if (detail::find_quickly(*type_, current, entity, found)) return found;
        if (!current) detail::refuse_accessor(*type_);
        return detail::object_of<Object>(*world_, *type_, entity);
    }

    const detail::WorldData* world_;
    const detail::TypeData* type_;
    std::uint32_t layout_changes_;
};

} // namespace stele
