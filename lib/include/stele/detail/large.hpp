// Keeps objects that could overflow a small stack off it.
#pragma once

#include <cstddef>
#include <optional>
#include <type_traits>
#include <utility>

namespace stele::detail {

/// Next to copying this many bytes, an allocation costs little.
inline constexpr std::size_t most_on_stack = 4096;

template <class T>
concept Large = std::is_class_v<T> && (sizeof(T) > most_on_stack);

/// Has a `Boxed` hold what a function returns, with no temporary between them.
struct FromCall {};

/// An `optional` whose value is on the heap.
template <class T> class Boxed {
  public:
    Boxed() = default;
    template <class... Arguments>
    explicit Boxed(std::in_place_t, Arguments&&... arguments)
        : object_(new T(std::forward<Arguments>(arguments)...)) {}
    template <class Make> Boxed(FromCall, const Make& make) : object_(new T(make())) {}
    Boxed(const Boxed& other)
        requires std::is_copy_constructible_v<T>
        : object_(other ? new T(std::as_const(*other)) : nullptr) {}
    Boxed(Boxed&& other) noexcept : object_(std::exchange(other.object_, nullptr)) {}
    Boxed& operator=(Boxed other) noexcept {
        std::swap(object_, other.object_);
        return *this;
    }
    ~Boxed() { delete object_; }

    [[nodiscard]] bool has_value() const { return object_ != nullptr; }
    explicit operator bool() const { return has_value(); }
    T& operator*() const { return *object_; }
    T* operator->() const { return object_; }

  private:
    T* object_ = nullptr;
};

/// For a local variable of one of the game's types: `Local<T> object(std::in_place)`.
template <class T> using Local = std::conditional_t<Large<T>, Boxed<T>, std::optional<T>>;

/// What a by-value parameter would hold. The argument itself will not do: it may lie in a table
/// that the call moves.
template <class T> Boxed<std::decay_t<T>> boxed(T&& argument) {
    return Boxed<std::decay_t<T>>(std::in_place, std::forward<T>(argument));
}

/// The type that a call names, as in `add<Named>(entity, {1, 2})`, or else that of its argument.
template <class Named, class Given>
using Passed = std::conditional_t<std::is_void_v<Named>, std::decay_t<Given>, Named>;

template <class Named, class Given>
concept PassesLarge =
    Large<Passed<Named, Given>> && std::is_convertible_v<Given, Passed<Named, Given>>;

template <class... Ts> struct Pack {};

/// The same for several arguments. If the call names their types, it must name them as they are.
template <class Named, class... Given>
concept PassesAnyLarge =
    (Large<std::decay_t<Given>> || ...) &&
    (std::is_same_v<Named, Pack<>> || std::is_same_v<Named, Pack<std::decay_t<Given>...>>);

template <class T> void swap_values(T& a, T& b) {
    if constexpr (std::is_array_v<T>) {
        for (std::size_t i = 0; i < std::extent_v<T>; ++i) swap_values(a[i], b[i]);
    } else if constexpr (Large<T> && std::is_move_constructible_v<T> &&
                         std::is_move_assignable_v<T>) {
        const Boxed<T> spare = boxed(std::move(a));
        a = std::move(b);
        b = std::move(*spare);
    } else {
        using std::swap;
        swap(a, b);
    }
}

} // namespace stele::detail
