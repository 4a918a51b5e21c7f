// The bindings of `optional` and of smart pointers.
#pragma once

#include <stele/detail/derived.hpp>

#include <memory>
#include <optional>

namespace stele::detail {

template <class T> struct Bind<std::optional<T>> {
    using C = std::optional<T>;
    static constexpr Binding make() {
        Binding binding{.form = Form::optional,
                        .element = &binding_of<T>,
                        .count = [](void* object) -> std::size_t { return as<C>(object) ? 1 : 0; },
                        .set_count =
                            [](void* object, std::size_t count) {
                                if (count == 0) {
                                    as<C>(object).reset();
                                } else if constexpr (HasDefault<T>) {
                                    as<C>(object).emplace();
                                }
                            },
                        .at = [](void* object, std::size_t) -> void* { return &*as<C>(object); }};
        if constexpr (!HasDefault<T>) {
            binding.insert = [](void* object, const Source& source) -> Result<void> {
                with_part<T>(source, 0, [&](T& held) { as<C>(object).emplace(std::move(held)); });
                return {};
            };
        }
        return binding;
    }
};

/// Whether a pointer to a `T` tells the whole of what it points to.
template <class T>
concept Pointee = !std::is_array_v<T> && requires { sizeof(T); } &&
                  (HasDerived<T> ? std::has_virtual_destructor_v<T>
                                 : !std::is_polymorphic_v<T> || std::is_final_v<T>);

template <class Pointer> constexpr Binding bind_pointer() {
    constexpr bool to_const = std::is_const_v<typename Pointer::element_type>;
    return {
        .form = Form::optional,
        .indirect = !to_const,
        .immutable = to_const,
        .count = [](void* object) -> std::size_t { return as<Pointer>(object) ? 1 : 0; },
        .swap = [](void* object, void* other) { as<Pointer>(object).swap(as<Pointer>(other)); }};
}

template <class Pointer, class T> struct BindPointer {
    using Parts = Pack<T>;
    static constexpr Binding make() {
        Binding binding = bind_pointer<Pointer>();
        binding.element = &binding_of<T>;
        binding.set_count = [](void* object, std::size_t count) {
            if (count == 0) {
                as<Pointer>(object).reset();
            } else if constexpr (HasDefault<T>) {
                point_to_new<Pointer, T>(object);
            }
        };
        if constexpr (!HasDefault<T>) binding.insert = &point_to_part<Pointer, T>;
        binding.at = [](void* object, std::size_t) -> void* {
            return const_cast<T*>(as<Pointer>(object).get());
        };
        return binding;
    }
};

/// The optional and the variant in it are both the pointer. It stays null until the variant is told
/// which type to make.
template <class Pointer, HasDerived Base> struct BindPointer<Pointer, Base> {
    using Parts = typename Derived<Base>::Parts;
    static constexpr Binding make() {
        Binding binding = bind_pointer<Pointer>();
        binding.element = &Derived<Base>::template binding<Pointer>;
        binding.set_count = [](void* object, std::size_t) { as<Pointer>(object).reset(); };
        binding.at = [](void* object, std::size_t) { return object; };
        return binding;
    }
};

template <class T>
    requires Pointee<std::remove_const_t<T>>
struct Bind<std::unique_ptr<T>> : BindPointer<std::unique_ptr<T>, std::remove_const_t<T>> {};

template <Pointee T>
struct Bind<std::shared_ptr<const T>> : BindPointer<std::shared_ptr<const T>, T> {};

} // namespace stele::detail
