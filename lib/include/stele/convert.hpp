// Between C++ values and dynamic ones. The value has the shape of a whole component: an object,
// with the one member `value` when `T` is not a struct.
#pragma once

#include <stele/schema.hpp>

namespace stele {

namespace detail {
Value to_value(const Binding& binding, const void* object, Context context);
Result<void> from_value(const Binding& binding, void* object, const Value& value, Context context);
} // namespace detail

template <class T> [[nodiscard]] Value to_value(const T& object, Context context = {}) {
    return detail::to_value(detail::binding_of<T>(), &object, context);
}

/// In a migration, a field that the value lacks keeps its C++ default, and a value that a load
/// would refuse is an error. Elsewhere such a field is zero. A field that `T` lacks is always an
/// error.
template <class T> Result<T> from_value(const Value& value, Context context = {}) {
    detail::Local<T> object(std::in_place);
    if (auto read = detail::from_value(detail::binding_of<T>(), &*object, value, context); !read) {
        return read.error();
    }
    return std::move(*object);
}

} // namespace stele
