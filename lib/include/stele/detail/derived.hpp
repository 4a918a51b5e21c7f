// The binding of what a pointer to a base class holds: a variant of the types that `STELE_DERIVED`
// lists. Its object is the pointer, and a null one holds none of the alternatives.
#pragma once

#include <stele/detail/bind.hpp>

#include <typeinfo>

namespace stele::detail {

template <class T>
concept HasDerived = requires { stele_derived(SteleTag<T>{}); };

/// The place of exactly this type, whichever shared library made the object; or else the size.
std::size_t find_derived(const std::type_info& type, std::span<const std::type_info* const> listed);

/// Like a tag, a class that has nothing but virtual functions needs no macro.
template <class T>
concept OnlyVirtualFunctions = std::is_polymorphic_v<T> && sizeof(T) == sizeof(void*);

template <class T>
concept CanMake = !std::is_abstract_v<T> && Constructible<T>;

/// A pointer to a new `T` that has no other owner. The object is not const, so it can be loaded.
template <class Pointer, class T> void point_to_new(void* pointer) {
    if constexpr (std::is_copy_constructible_v<Pointer>) {
        as<Pointer>(pointer) = std::make_shared<T>();
    } else {
        as<Pointer>(pointer) = std::make_unique<T>();
    }
}

/// The same from the part that `source` holds.
template <class Pointer, class T> Result<void> point_to_part(void* pointer, const Source& source) {
    std::unique_ptr<T> made;
    if constexpr (HasDefault<T>) {
        made = std::make_unique<T>();
        if (!source.fill(source.held, made.get())) return {};
    } else {
        made = new_part<T>(source, source.held);
    }
    if (made != nullptr) as<Pointer>(pointer) = std::move(made);
    return {};
}

/// A base that can be saved as it is comes first, unless it is listed.
template <class Base, class... Ts>
constexpr auto with_base(const FieldList<ListedType<Ts>...>& list) {
    if constexpr (CanMake<Base> && (!std::is_same_v<Base, Ts> && ...) &&
                  (has_description<Base> || OnlyVirtualFunctions<Base>)) {
        FieldList<ListedType<Base>, ListedType<Ts>...> all{list.type_name, {{{list.type_name}}}};
        for (std::size_t i = 0; i != sizeof...(Ts); ++i) all.fields[i + 1] = list.fields[i];
        return all;
    } else {
        return list;
    }
}

template <class Base>
inline constexpr auto derived_of = with_base<Base>(stele_derived(SteleTag<Base>{}));

template <class T> constexpr BindingOf derived_binding() {
    if constexpr (OnlyVirtualFunctions<T> && !has_description<T>) {
        return &opaque_binding<T>;
    } else {
        return &binding_of<T>;
    }
}

template <class Base, class T>
inline constexpr bool can_stand_for = std::is_convertible_v<T*, Base*> && CanMake<T>;

template <class Base>
inline constexpr bool has_rtti_for =
#if defined(__cpp_rtti) || defined(_CPPRTTI)
    true;
#else
    false;
#endif

template <class Base, class List = std::remove_const_t<decltype(derived_of<Base>)>> struct Derived;

template <class Base, class... Ts> struct Derived<Base, FieldList<ListedType<Ts>...>> {
    using Parts = Pack<std::conditional_t<OnlyVirtualFunctions<Ts>, bool, Ts>...>;

    static constexpr std::array<Member, sizeof...(Ts)> members = [] {
        std::array<Member, sizeof...(Ts)> list{Member{.binding = derived_binding<Ts>()}...};
        for (std::size_t i = 0; i != list.size(); ++i) {
            list[i].name = derived_of<Base>.fields[i].name;
            list[i].was = derived_of<Base>.fields[i].was;
        }
        return list;
    }();

    template <class T> static void require_fit() {
        static_assert(can_stand_for<Base, T>,
                      "stele: each type in STELE_DERIVED must derive publicly from the first, must "
                      "not be abstract, and needs a default constructor or a stele::Adapter");
    }

    template <class Pointer> static const Binding& binding() {
        static_assert(has_rtti_for<Base>,
                      "stele: without RTTI an unlisted derived type would be sliced unnoticed; "
                      "compile with RTTI, or use a std::variant");
        (require_fit<Ts>(), ...);
        static constexpr Binding made = [] {
            if constexpr (has_rtti_for<Base> && (can_stand_for<Base, Ts> && ...)) {
                return make<Pointer>();
            } else {
                return Binding{};
            }
        }();
        return made;
    }

#if defined(__cpp_rtti) || defined(_CPPRTTI)
    template <class Pointer> static const std::type_info& held_type(void* pointer) {
        const Base& object = *as<Pointer>(pointer);
        return typeid(object);
    }

    template <class Pointer> static constexpr Binding make() {
        Binding made{
            .form = Form::variant,
            .size = sizeof(Pointer),
            .alignment = alignof(Pointer),
            .name = derived_of<Base>.type_name,
            .members = members,
            .count =
                [](void* pointer) {
                    static constexpr std::array<const std::type_info*, sizeof...(Ts)> types{
                        &typeid(Ts)...};
                    if (!as<Pointer>(pointer)) return types.size();
                    return find_derived(held_type<Pointer>(pointer), types);
                },
            .at =
                [](void* pointer, std::size_t) {
                    return const_cast<void*>(dynamic_cast<const void*>(as<Pointer>(pointer).get()));
                },
            .held_type = &held_type<Pointer>};
        if constexpr ((HasDefault<Ts> && ...)) {
            made.set_count = [](void* pointer, std::size_t index) {
                constexpr std::array<void (*)(void*), sizeof...(Ts)> makers{
                    &point_to_new<Pointer, Ts>...};
                makers[index](pointer);
            };
        } else {
            made.insert = [](void* pointer, const Source& source) {
                constexpr std::array<Result<void> (*)(void*, const Source&), sizeof...(Ts)> makers{
                    &point_to_part<Pointer, Ts>...};
                return makers[source.held](pointer, source);
            };
        }
        return made;
    }
#else
    template <class Pointer> static constexpr Binding make();
#endif
};

} // namespace stele::detail
