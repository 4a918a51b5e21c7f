// The bindings of arrays, strings and lists of every kind.
#pragma once

#include <stele/detail/bind.hpp>
#include <stele/detail/standard_name.hpp>
#include <stele/paged.hpp>

#include <bitset>
#include <deque>

namespace stele::detail {

template <class C>
concept DeclaredList = requires { stele_list(SteleTag<C>{}); };

template <class C>
concept ListContainer = DeclaredList<C> || standard_name<C> == "list" ||
                        standard_name<C> == "forward_list" || standard_name<C> == "valarray";

template <class C>
concept ContainerAdaptor = standard_name<C> == "queue" || standard_name<C> == "stack" ||
                           standard_name<C> == "priority_queue";

template <class C>
concept Resizable = requires(C& list) { list.resize(1); };

template <class C>
concept HasFixedCapacity =
    requires(C& list) { list.capacity(); } && !requires(C& list) { list.reserve(1); };

template <class T, std::size_t N> struct Bind<T[N]> {
    static constexpr Binding make() {
        return {.form = Form::array, .element = &binding_of<T>, .extent = N};
    }
};

template <class T, std::size_t N>
inline constexpr bool can_assemble<std::array<T, N>> = MovablePart<T>;

template <class T, std::size_t N> struct Bind<std::array<T, N>> {
    template <std::size_t... I>
    static void assemble(std::vector<T>& items, TakeObject take, std::index_sequence<I...>) {
        take(&*Boxed<std::array<T, N>>(FromCall{},
                                       [&] { return std::array<T, N>{std::move(items[I])...}; }));
    }

    static constexpr Binding make() {
        Binding binding{.form = Form::array, .element = &binding_of<T>, .extent = N};
        if constexpr (N != 0 && !HasDefault<T> && MovablePart<T>) {
            binding.create = [](const Source& source, TakeObject take) -> Result<void> {
                std::vector<T> items;
                for (std::size_t i = 0; i < N && items.size() == i; ++i) {
                    with_part<T>(source, i, [&](T& item) { items.push_back(std::move(item)); });
                }
                if (items.size() == N) assemble(items, take, std::make_index_sequence<N>{});
                return {};
            };
        }
        return binding;
    }
};

template <class C> std::size_t count_elements(void* object) {
    C& list = as<C>(object);
    if constexpr (requires { list.size(); }) {
        return static_cast<std::size_t>(list.size());
    } else {
        std::size_t count = 0;
        for (auto at = list.begin(); at != list.end(); ++at) ++count;
        return count;
    }
}

template <class C> void resize(void* object, std::size_t count) {
    C& list = as<C>(object);
    if constexpr (requires { list.size(); }) {
        list.resize(static_cast<decltype(list.size())>(count));
    } else {
        list.resize(count);
    }
}

template <class C> constexpr void bind_appending(Binding& binding) {
    using T = typename C::value_type;
    constexpr bool backwards = standard_name<C> == "forward_list";
    binding.set_count = [](void* object, std::size_t) { as<C>(object).clear(); };
    binding.insert = [](void* object, const Source& source) -> Result<void> {
        with_part<T>(source, 0, [&](T& element) {
            if constexpr (backwards) {
                as<C>(object).push_front(std::move(element));
            } else {
                as<C>(object).push_back(std::move(element));
            }
        });
        return {};
    };
    if constexpr (backwards) binding.arrange = [](void* object) { as<C>(object).reverse(); };
}

template <class C> constexpr void bind_growth(Binding& binding) {
    if constexpr (HasDefault<typename C::value_type>) {
        binding.set_count = &resize<C>;
    } else {
        bind_appending<C>(binding);
    }
}

template <class C> constexpr Binding bind_sized(Form form) {
    Binding binding{.form = form, .count = &count_elements<C>};
    bind_growth<C>(binding);
    return binding;
}

template <class C> constexpr Binding bind_sequence(Form form, bool contiguous) {
    Binding binding = bind_sized<C>(form);
    binding.contiguous = contiguous;
    binding.element = &binding_of<typename C::value_type>;
    binding.at = [](void* object, std::size_t index) -> void* {
        return const_cast<typename C::value_type*>(&as<C>(object)[index]);
    };
    return binding;
}

/// Reaches the elements through iterators.
template <class C> constexpr Binding bind_iterated() {
    using T = typename C::value_type;
    Binding binding{.form = Form::sequence, .element = &binding_of<T>, .count = &count_elements<C>};
    if constexpr (requires(C& list) { list.begin()[1]; }) {
        binding.at = [](void* object, std::size_t index) -> void* {
            T& element = as<C>(object).begin()[static_cast<std::ptrdiff_t>(index)];
            return std::addressof(element);
        };
    } else {
        binding.at = [](void* object, std::size_t index) -> void* {
            auto at = as<C>(object).begin();
            for (; index != 0; --index) ++at;
            return std::addressof(*at);
        };
        binding.each = [](void* object, VisitEntry visit) {
            for (T& element : as<C>(object)) visit(std::addressof(element), nullptr);
        };
    }
    return binding;
}

template <class Char, class Traits, class A>
    requires(sizeof(Char) == 1)
struct Bind<std::basic_string<Char, Traits, A>> {
    static constexpr Binding make() {
        return bind_sequence<std::basic_string<Char, Traits, A>>(Form::string, true);
    }
};

template <class T, class A> struct Bind<std::vector<T, A>> {
    static constexpr Binding make() {
        return bind_sequence<std::vector<T, A>>(Form::sequence, true);
    }
};

template <class T, class A> struct Bind<std::deque<T, A>> {
    static constexpr Binding make() {
        return bind_sequence<std::deque<T, A>>(Form::sequence, false);
    }
};

template <class T> struct Bind<Paged<T>> {
    static constexpr Binding make() {
        Binding binding = bind_sequence<Paged<T>>(Form::sequence, true);
        binding.marks = [](void* object) -> PageMarks& {
            return PagedAccess::marks(as<Paged<T>>(object));
        };
        return binding;
    }
};

template <class C> constexpr Binding bind_bits(Binding binding) {
    binding.bit = [](void* object, std::size_t index) -> bool {
        return as<const C>(object)[index];
    };
    binding.set_bit = [](void* object, std::size_t index, bool bit) { as<C>(object)[index] = bit; };
    return binding;
}

template <class A> struct Bind<std::vector<bool, A>> {
    using C = std::vector<bool, A>;
    static constexpr Binding make() { return bind_bits<C>(bind_sized<C>(Form::bits)); }
};

template <std::size_t N> struct Bind<std::bitset<N>> {
    static constexpr Binding make() {
        return bind_bits<std::bitset<N>>({.form = Form::bits, .extent = N});
    }
};

/// Of a container of another library, whose size may be fixed.
template <class C> std::size_t capacity_of(void* object) {
    [[maybe_unused]] const C& container = as<C>(object);
    if constexpr (requires { container.can_overflow(); }) {
        if (container.can_overflow()) return SIZE_MAX;
    }
    if constexpr (requires { container.max_size(); }) {
        return static_cast<std::size_t>(container.max_size());
    } else if constexpr (HasFixedCapacity<C>) {
        return static_cast<std::size_t>(container.capacity());
    } else {
        return SIZE_MAX;
    }
}

/// Asks for no more than iterators, `size`, `clear` and `push_back`.
template <class C> constexpr Binding bind_declared_list() {
    using T = typename C::value_type;
    Binding binding = bind_iterated<C>();
    binding.capacity = &capacity_of<C>;
    binding.contiguous = std::is_constructible_v<std::span<T>, C&>;
    if constexpr (HasDefault<T> && Resizable<C>) {
        binding.set_count = &resize<C>;
    } else {
        bind_appending<C>(binding);
    }
    return binding;
}

template <ListContainer C> struct Bind<C> {
    static constexpr Binding make() {
        if constexpr (DeclaredList<C>) {
            return bind_declared_list<C>();
        } else if constexpr (standard_name<C> == "valarray") {
            return bind_sequence<C>(Form::sequence, true);
        } else {
            Binding binding = bind_iterated<C>();
            bind_growth<C>(binding);
            return binding;
        }
    }
};

/// Leaves a heap as it is. It mends any other list in the same way on every platform, which
/// `std::make_heap` does not.
template <class Queue> void restore_heap(void* object) {
    struct Open : Queue {
        static auto& comparison(Queue& queue) { return queue.*&Open::comp; }
    };
    auto& less = Open::comparison(as<Queue>(object));
    auto& items = as<typename Queue::container_type>(object);
    for (std::size_t last = 1; last < items.size(); ++last) {
        for (std::size_t i = last; i != 0 && less(items[(i - 1) / 2], items[i]); i = (i - 1) / 2) {
            swap_values(items[(i - 1) / 2], items[i]);
        }
    }
}

/// An adaptor starts with its container, and is saved as that. So a `priority_queue` keeps its heap
/// as it is, which decides the order of equal elements.
template <ContainerAdaptor Queue> struct Bind<Queue> {
    static constexpr Binding make() {
        Binding binding = Bind<typename Queue::container_type>::make();
        if constexpr (standard_name<Queue> == "priority_queue") {
            binding.normalises = true;
            binding.stateful_comparison = !std::is_empty_v<typename Queue::value_compare>;
            binding.arrange = &restore_heap<Queue>;
        }
        return binding;
    }
};

} // namespace stele::detail
