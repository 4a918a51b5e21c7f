// The bindings of `pair`, `tuple` and `complex`, which are structs in files.
#pragma once

#include <stele/detail/bind.hpp>
#include <stele/detail/standard_name.hpp>

#include <tuple>

namespace stele::detail {

/// A tuple's members are named as a pair's are, so that either can take the other's place.
inline constexpr std::array ordinals{"first", "second",  "third",  "fourth", "fifth",
                                     "sixth", "seventh", "eighth", "ninth",  "tenth"};

/// `item11`, and so on.
template <std::size_t Number>
inline constexpr auto numbered_item = [] {
    std::array<char, 12> name{"item"};
    std::size_t end = 4;
    for (std::size_t rest = Number; rest != 0; rest /= 10) ++end;
    for (std::size_t rest = Number; rest != 0; rest /= 10) {
        name[--end] = static_cast<char>('0' + rest % 10);
    }
    return name;
}();

template <class C, std::size_t I> constexpr Member bind_tuple_member() {
    using T = std::tuple_element_t<I, C>;
    Member member{.binding = &binding_of<T>, .address = [](void* owner) {
                      return static_cast<void*>(std::addressof(std::get<I>(as<C>(owner))));
                  }};
    if constexpr (I < ordinals.size()) {
        member.name = ordinals[I];
    } else {
        member.name = numbered_item<I + 1>.data();
    }
    return member;
}

template <class C, class = std::make_index_sequence<std::tuple_size_v<C>>> struct BindTuple;

template <class C, std::size_t... I> struct BindTuple<C, std::index_sequence<I...>> {
    using Parts = Pack<std::tuple_element_t<I, C>...>;
    static constexpr std::array<Member, sizeof...(I)> members{bind_tuple_member<C, I>()...};

    static Result<void> create(const Source& source, TakeObject take) {
        // Braces make the parts in order.
        const std::tuple<std::unique_ptr<std::tuple_element_t<I, C>>...> parts{
            new_part<std::tuple_element_t<I, C>>(source, I)...};
        if ((std::get<I>(parts) && ...)) {
            Local<C> whole(std::in_place, std::move(*std::get<I>(parts))...);
            take(&*whole);
        }
        return {};
    }

    static constexpr Binding make() {
        Binding binding{.form = Form::structure, .members = members};
        if constexpr (!HasDefault<C> && can_assemble<C>) binding.create = &create;
        return binding;
    }
};

template <class A, class B>
inline constexpr bool can_assemble<std::pair<A, B>> = MovablePart<A> && MovablePart<B>;
template <class... Ts>
inline constexpr bool can_assemble<std::tuple<Ts...>> = (MovablePart<Ts> && ...);

/// A tuple of tags has fields in files, even where the standard library makes it an empty class.
template <class T, class... Ts> inline constexpr bool needs_storage<std::tuple<T, Ts...>> = true;

template <class A, class B> struct Bind<std::pair<A, B>> : BindTuple<std::pair<A, B>> {};
template <class... Ts> struct Bind<std::tuple<Ts...>> : BindTuple<std::tuple<Ts...>> {};

template <class C>
concept Complex = standard_name<C> == "complex";

/// The standard lays a complex number out as an array of two.
template <Complex C> struct Bind<C> {
    using T = typename C::value_type;
    static constexpr std::array<Member, 2> members{
        Member{"real", &binding_of<T>, [](void* owner) { return owner; }},
        Member{"imag", &binding_of<T>,
               [](void* owner) -> void* { return static_cast<T*>(owner) + 1; }}};
    static constexpr Binding make() {
        return {.form = Form::structure, .name = "complex", .members = members};
    }
};

} // namespace stele::detail
