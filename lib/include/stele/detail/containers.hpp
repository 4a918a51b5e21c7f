// The bindings of arrays, the standard library's types and `Paged`.
#pragma once

#include <stele/detail/bind.hpp>
#include <stele/paged.hpp>

#include <bitset>
#include <deque>
#include <map>
#include <set>
#include <variant>

namespace stele::detail {

template <class T, std::size_t N> struct Bind<T[N]> {
    static constexpr Binding make() {
        return {.form = Form::array, .element = &binding_of<T>, .extent = N};
    }
};

template <class T, std::size_t N> struct Bind<std::array<T, N>> {
    static constexpr Binding make() {
        return {.form = Form::array, .element = &binding_of<T>, .extent = N};
    }
};

template <class C> constexpr Binding bind_sized(Form form) {
    return {.form = form,
            .count = [](void* object) -> std::size_t { return as<C>(object).size(); },
            .set_count = [](void* object, std::size_t count) { as<C>(object).resize(count); }};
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

template <class Traits, class A> struct Bind<std::basic_string<char, Traits, A>> {
    static constexpr Binding make() {
        return bind_sequence<std::basic_string<char, Traits, A>>(Form::string, true);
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

template <class A, class B> struct Bind<std::pair<A, B>> {
    using C = std::pair<A, B>;
    static constexpr std::array<Member, 2> members{bind_field<C, &C::first, false>("first"),
                                                   bind_field<C, &C::second, false>("second")};
    static constexpr Binding make() { return {.form = Form::structure, .members = members}; }
};

template <> struct Bind<std::monostate> {
    static constexpr Binding make() { return {.form = Form::structure, .name = "none"}; }
};

template <class... Ts> struct Bind<std::variant<Ts...>> {
    using C = std::variant<Ts...>;

    template <class V> static constexpr std::array<Member, sizeof...(Ts)> alternatives() {
        std::array<Member, sizeof...(Ts)> list{Member{.binding = &binding_of<Ts>}...};
        if constexpr (requires { stele_variant(SteleTag<V>{}); }) {
            constexpr auto names = stele_variant(SteleTag<V>{});
            static_assert(names.size() == sizeof...(Ts),
                          "stele: STELE_VARIANT needs one name for each alternative");
            for (std::size_t i = 0; i < names.size(); ++i) {
                list[i].name = names[i].name;
                list[i].was = names[i].was;
            }
        }
        return list;
    }
    static constexpr auto members = alternatives<C>();

    template <std::size_t... I>
    static void choose(C& variant, std::size_t index, std::index_sequence<I...>) {
        ((index == I ? void(variant.template emplace<I>()) : void()), ...);
    }

    static constexpr Binding make() {
        return {.form = Form::variant,
                .members = members,
                .count = [](void* object) { return as<C>(object).index(); },
                .set_count =
                    [](void* object, std::size_t index) {
                        choose(as<C>(object), index, std::index_sequence_for<Ts...>{});
                    },
                .at =
                    [](void* object, std::size_t) {
                        return std::visit([](auto& held) -> void* { return &held; }, as<C>(object));
                    }};
    }
};

template <class C> constexpr Binding bind_keyed() {
    using K = typename C::key_type;
    using Less = typename C::key_compare;
    constexpr bool natural_key = (std::is_integral_v<K> && !std::is_same_v<K, char>) ||
                                 std::is_same_v<K, std::string> || std::is_same_v<K, Entity>;
    return {.form = Form::keyed,
            .sorted = natural_key &&
                      (std::is_same_v<Less, std::less<K>> || std::is_same_v<Less, std::less<>>),
            .stateful_comparison = !std::is_empty_v<Less>,
            .key = &binding_of<K>,
            .set_count = [](void* object, std::size_t) { as<C>(object).clear(); }};
}

template <class K, class V, class Less, class A> struct Bind<std::map<K, V, Less, A>> {
    using C = std::map<K, V, Less, A>;
    static constexpr Binding make() {
        Binding binding = bind_keyed<C>();
        binding.element = &binding_of<V>;
        binding.each = [](void* object, VisitEntry visit) {
            for (auto& [key, value] : as<C>(object)) visit(const_cast<K*>(&key), &value);
        };
        binding.insert = [](void* object, VisitEntry fill) {
            std::pair<K, V> entry{};
            fill(&entry.first, &entry.second);
            return as<C>(object).insert(std::move(entry)).second;
        };
        return binding;
    }
};

template <class K, class Less, class A> struct Bind<std::set<K, Less, A>> {
    using C = std::set<K, Less, A>;
    static constexpr Binding make() {
        Binding binding = bind_keyed<C>();
        binding.each = [](void* object, VisitEntry visit) {
            for (const K& key : as<C>(object)) visit(const_cast<K*>(&key), nullptr);
        };
        binding.insert = [](void* object, VisitEntry fill) {
            K key{};
            fill(&key, nullptr);
            return as<C>(object).insert(std::move(key)).second;
        };
        return binding;
    }
};

} // namespace stele::detail
