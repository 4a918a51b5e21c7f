/// @file
/// Saving a type that stele cannot describe, by converting it to a type that it can.
#pragma once

#include <stele/detail/type_key.hpp>
#include <stele/result.hpp>

namespace stele {

/// A pointer to one of the game's objects, such as its asset library, which stele passes to
/// adapters and migrations. Set it in `WorldOptions::context`.
class Context {
  public:
    Context() = default;
    template <class T> Context(T* object) : object_(object), key_(detail::type_key<T>()) {}

    /// Returns the object. Throws `UsageError` unless the context was made from a pointer to a `T`.
    template <class T> [[nodiscard]] T& get() const {
        if (object_ == nullptr || !(key_.matches(detail::type_key<T>()) ||
                                    key_.matches(detail::type_key<std::remove_const_t<T>>()))) {
            detail::misuse(std::string(detail::type_name(detail::signature<T>())) +
                           " is not the world's context; set WorldOptions::context");
        }
        return *static_cast<T*>(const_cast<void*>(object_));
    }

  private:
    const void* object_ = nullptr;
    detail::TypeKey key_;
};

/// Specialise this template to save a `T` as another type, which stele can describe.
///
///     template <> struct stele::Adapter<const Texture*> {
///         static std::string save(const Texture* texture, stele::Context);
///         static stele::Result<const Texture*> load(const std::string& name, stele::Context);
///     };
///
/// `save` and `load` run on the thread that takes the snapshot, restores it, or accesses the type
/// by name. They must not change the world. Equal values must give equal results, so sort anything
/// that comes out of a hash map. If `load` returns an error, the restore fails and the world stays
/// as it was.
///
/// By default every snapshot saves every `T` again, because the result may depend on the context or
/// on an object that the `T` points to. If your adapter reads only its argument, and const data
/// that the argument alone owns, add the member below. Snapshots and restores then skip the pages
/// that were not written.
///
///         static constexpr bool depends_only_on_value = true;
template <class T> struct Adapter {
    /// Marks the primary template. Do not declare it in a specialisation.
    using NotSpecialised = void;
};

} // namespace stele
