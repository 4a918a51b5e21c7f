/// @file
/// Converting between C++ objects and dynamic values.
#pragma once

#include <stele/schema.hpp>

namespace stele {

namespace detail {
Value to_value(const Binding& binding, const void* object, Context context);
Result<void> from_value(const Binding& binding, void* object, const Value& value, Context context);
} // namespace detail

/// Converts a C++ object to a `Value`, in the shape that `World::get` returns for a component given
/// by name. The result is always an object. If `T` is not a struct, the object has the single
/// member `value`.
template <class T> [[nodiscard]] Value to_value(const T& object, Context context = {}) {
    return detail::to_value(detail::binding_of<T>(), &object, context);
}

/// Converts a `Value`, in the shape that `to_value` returns, to a C++ object. A member that `T` has
/// no field for is an error, and a field that the value lacks is zero.
///
/// Inside a migration, a field that the value lacks keeps its C++ default instead, and any value
/// that a load would refuse is an error.
template <class T> Result<T> from_value(const Value& value, Context context = {}) {
    detail::Local<T> object(std::in_place);
    if (auto read = detail::from_value(detail::binding_of<T>(), &*object, value, context); !read) {
        return read.error();
    }
    return std::move(*object);
}

} // namespace stele
