// The binding of a type that has an adapter.
#pragma once

#include <stele/detail/large.hpp>
#include <stele/detail/savable.hpp>

namespace stele::detail {

template <class T>
concept HasWholeAdapter =
    requires(const T& value) { Adapter<T>::load(Adapter<T>::save(value, Context{}), Context{}); };

template <class T>
concept DependsOnlyOnValue = Adapter<T>::depends_only_on_value;

template <class T, class Saved> Result<void> adapt(Saved& saved, Context context, TakeObject take) {
    Result<T> loaded = Adapter<T>::load(std::move(saved), context);
    if (!loaded.has_value()) return loaded.error();
    take(std::addressof(*loaded));
    return {};
}

template <class T, class Saved> Result<void> create_adapted(const Source& source, TakeObject take) {
    Result<void> outcome;
    with_part<Saved>(source, 0,
                     [&](Saved& saved) { outcome = adapt<T>(saved, source.context, take); });
    return outcome;
}

template <class T> constexpr Binding bind_adapted() {
    using Saved =
        std::remove_cvref_t<decltype(Adapter<T>::save(std::declval<const T&>(), Context{}))>;
    Binding binding{
        .form = Form::adapted,
        .indirect = !DependsOnlyOnValue<T>,
        .normalises = true,
        .element = &binding_of<Saved>,
        .save = [](void* object, Context context, FunctionRef<void(void*)> use) {
            const T& value = as<const T>(object);
            if constexpr (Large<decltype(Adapter<T>::save(value, context))>) {
                use(&*Boxed<Saved>(FromCall{}, [&] { return Adapter<T>::save(value, context); }));
            } else {
                const Saved& saved = Adapter<T>::save(value, context);
                use(const_cast<Saved*>(&saved));
            }
        }};
    if constexpr (!HasDefault<T>) binding.create = &create_adapted<T, Saved>;
    if constexpr (HasDefault<Saved>) {
        binding.load = [](void* object, Context context, FunctionRef<bool(void*)> fill) {
            return with_new<Saved>([&](Saved& saved) -> Result<void> {
                if (!fill(&saved)) return {};
                return adapt<T>(saved, context, [&](void* made) { replace<T>(object, made); });
            });
        };
    } else {
        binding.insert = [](void* object, const Source& source) {
            return create_adapted<T, Saved>(source, [&](void* made) { replace<T>(object, made); });
        };
    }
    return binding;
}

} // namespace stele::detail
