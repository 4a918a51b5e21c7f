// The bindings of `optional` and of smart pointers.
#pragma once

#include <stele/detail/bind.hpp>

#include <memory>
#include <optional>

namespace stele::detail {

template <class C, class T> constexpr Binding bind_optional() {
    constexpr bool pointer = !std::is_same_v<C, std::optional<T>>;
    Binding binding{.form = Form::optional,
                    .indirect = pointer,
                    .element = &binding_of<T>,
                    .count = [](void* object) -> std::size_t { return as<C>(object) ? 1 : 0; },
                    .set_count =
                        [](void* object, std::size_t count) {
                            if (count == 0) {
                                as<C>(object).reset();
                            } else if constexpr (HasDefault<T> && pointer) {
                                as<C>(object) = std::make_unique<T>();
                            } else if constexpr (HasDefault<T>) {
                                as<C>(object).emplace();
                            }
                        },
                    .at = [](void* object, std::size_t) -> void* { return &*as<C>(object); }};
    if constexpr (!HasDefault<T>) {
        binding.insert = [](void* object, const Source& source) -> Result<void> {
            if constexpr (pointer) {
                if (auto made = new_part<T>(source, 0)) as<C>(object) = std::move(made);
            } else {
                with_part<T>(source, 0, [&](T& held) { as<C>(object).emplace(std::move(held)); });
            }
            return {};
        };
    }
    return binding;
}

template <class T> struct Bind<std::optional<T>> {
    static constexpr Binding make() { return bind_optional<std::optional<T>, T>(); }
};

template <class T> struct Bind<std::unique_ptr<T>> {
    static_assert(!std::is_polymorphic_v<T> || std::is_final_v<T>,
                  "stele: a unique_ptr to a polymorphic type would lose the derived part; give it "
                  "a stele::Adapter or use a variant");
    static constexpr Binding make() { return bind_optional<std::unique_ptr<T>, T>(); }
};

} // namespace stele::detail
