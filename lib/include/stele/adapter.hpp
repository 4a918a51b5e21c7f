#pragma once

#include <stele/detail/type_key.hpp>
#include <stele/result.hpp>

namespace stele {

/// A pointer to one object of the game's, such as its asset library, for adapters to use.
class Context {
  public:
    Context() = default;
    template <class T> Context(T* object) : object_(object), key_(detail::type_key<T>()) {}

    /// A `UsageError` unless the context was made from a pointer to a `T`.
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

/// Specialise this to save a `T` as some other type that stele can describe:
///
///     template <> struct stele::Adapter<const Texture*> {
///         static std::string save(const Texture* texture, stele::Context);
///         static stele::Result<const Texture*> load(const std::string& name, stele::Context);
///     };
///
/// Both run on the thread that captures or restores, or that uses the type by name, and must not
/// change the world. Equal values must give equal results:
/// sort what comes out of a hash map. An error from `load` fails the restore and leaves the world
/// as it was.
///
/// Every snapshot saves every `T` again, since the result may change with the context, or with what
/// a `T` points to. An adapter that reads nothing but its argument, and what that owns alone and
/// keeps const, can say so. Snapshots and restores then skip the pages that were not written:
///
///         static constexpr bool depends_only_on_value = true;
template <class T> struct Adapter {
    using NotSpecialised = void;
};

} // namespace stele
