#pragma once

#include <stele/schema.hpp>

namespace stele::detail {

/// A newly constructed C++ object, or a part of one, from which new fields take their values.
class DefaultObject {
  public:
    using Use = FunctionRef<void(const DefaultObject&)>;

    DefaultObject() = default;
    DefaultObject(const DefaultObject&) = delete;
    DefaultObject& operator=(const DefaultObject&) = delete;
    virtual ~DefaultObject() = default;

    [[nodiscard]] virtual Value value() const = 0;
    /// Gives the object to ask for parts: this one, or a new one of the type that its adapter
    /// saves.
    virtual void open(Use use) const = 0;
    /// A field, an alternative or an array's element by its position; 0 for what an optional holds
    /// or a map's key, and 1 for a map's value. The element of a list, set or map is a new one each
    /// time.
    virtual void part(std::size_t position, Use use) const = 0;
};

/// Constructs an object of the type for each call.
using Defaults = FunctionRef<void(const Storable& type, DefaultObject::Use use)>;

} // namespace stele::detail
