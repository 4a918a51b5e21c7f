// The binding of a built-in type that is saved as another, such as a `u16string` as UTF-8.
#pragma once

#include <stele/detail/bind.hpp>
#include <stele/detail/standard_name.hpp>

namespace stele::detail {

/// `Bind<T>` has `Saved save(const T&)`, which reads nothing but the value, and
/// `load(const Saved&, T&)`, which returns a `Result<void>`, or `void` if it cannot fail.
template <class T, class Saved>
constexpr Binding bind_converted(const char* name, bool normalises) {
    constexpr bool infallible =
        std::is_void_v<decltype(Bind<T>::load(std::declval<Saved>(), std::declval<T&>()))>;
    Binding binding{.form = Form::adapted};
    binding.normalises = normalises;
    binding.infallible = infallible;
    binding.name = name;
    binding.element = &binding_of<Saved>;
    binding.save = [](void* object, Context, FunctionRef<void(void*)> use) {
        Saved saved = Bind<T>::save(as<const T>(object));
        use(&saved);
    };
    binding.load = [](void* object, Context, FunctionRef<bool(void*)> fill) -> Result<void> {
        Saved saved{};
        if (!fill(&saved)) return {};
        if constexpr (infallible) {
            Bind<T>::load(saved, as<T>(object));
            return {};
        } else {
            return Bind<T>::load(saved, as<T>(object));
        }
    };
    return binding;
}

} // namespace stele::detail
