// The bindings of maps and sets: ordered or hashed, and with unique or repeated keys.
#pragma once

#include <stele/detail/containers.hpp>

#include <map>
#include <set>

namespace stele::detail {

template <class C>
concept DeclaredMap = requires { stele_map(SteleTag<C>{}); };
template <class C>
concept DeclaredSet = requires { stele_set(SteleTag<C>{}); };

template <class C>
concept StandardKeyed =
    standard_name<C> == "map" || standard_name<C> == "set" || standard_name<C> == "multimap" ||
    standard_name<C> == "multiset" || standard_name<C> == "unordered_map" ||
    standard_name<C> == "unordered_set" || standard_name<C> == "unordered_multimap" ||
    standard_name<C> == "unordered_multiset";

template <class C>
concept KeyedContainer = StandardKeyed<C> || DeclaredMap<C> || DeclaredSet<C>;

template <class C>
concept HasMappedValues =
    DeclaredMap<C> || (!DeclaredSet<C> && requires { typename C::mapped_type; });

/// Only where keys are unique does `insert` also have to tell whether it did anything.
template <class C>
concept RepeatsKeys =
    requires(C& keyed, typename C::value_type&& entry) { *keyed.insert(std::move(entry)); };

template <class C>
concept ComparesWithState = !std::is_empty_v<typename C::key_compare>;
template <class C>
concept HashesWithState = !std::is_empty_v<typename C::hasher>;
template <class C>
concept EquatesWithState = !std::is_empty_v<typename C::key_equal>;

template <class C, class K = typename C::key_type>
concept InFormatOrder =
    StandardKeyed<C> &&
    ((std::is_integral_v<K> && !std::is_same_v<K, char>) || std::is_same_v<K, std::string> ||
     std::is_same_v<K, Entity>)&&(std::is_same_v<typename C::key_compare, std::less<K>> ||
                                  std::is_same_v<typename C::key_compare, std::less<>>);

template <class T> void* address_of(const T& part) { return const_cast<T*>(std::addressof(part)); }

/// Where files have the container's own order, the hint spares a search.
template <class C, class Entry> void move_into(C& keyed, Entry& entry) {
    if constexpr (InFormatOrder<C>) {
        keyed.insert(keyed.end(), std::move(entry));
    } else {
        keyed.insert(std::move(entry));
    }
}

template <class C> Result<void> insert_entry(void* object, const Source& source) {
    using K = typename C::key_type;
    using V = typename C::mapped_type;
    using Entry = std::pair<K, V>;
    const auto insert = [&](Entry& entry) {
        if constexpr (std::is_convertible_v<Entry, typename C::value_type>) {
            move_into(as<C>(object), entry);
        } else {
            as<C>(object).insert(
                typename C::value_type{std::move(entry.first), std::move(entry.second)});
        }
    };
    if constexpr (HasDefault<K> && HasDefault<V>) {
        with_new<Entry>([&](Entry& entry) {
            const bool has_key = source.fill(0, std::addressof(entry.first));
            if (source.fill(1, std::addressof(entry.second)) && has_key) insert(entry);
        });
    } else {
        const std::unique_ptr<K> key = new_part<K>(source, 0);
        with_part<V>(source, 1, [&](V& value) {
            if (key == nullptr) return;
            Local<Entry> entry(std::in_place, std::move(*key), std::move(value));
            insert(*entry);
        });
    }
    return {};
}

template <class C> constexpr auto keyed_parts() {
    if constexpr (HasMappedValues<C>) {
        return Pack<typename C::key_type, typename C::mapped_type>{};
    } else {
        return Pack<typename C::key_type>{};
    }
}

template <KeyedContainer C> struct Bind<C> {
    using K = typename C::key_type;
    using Parts = decltype(keyed_parts<C>());

    static constexpr Binding make() {
        Binding binding{.form = Form::keyed,
                        .normalises = RepeatsKeys<C>,
                        .sorted = InFormatOrder<C>,
                        .repeats_keys = RepeatsKeys<C>,
                        .stateful_comparison =
                            ComparesWithState<C> || HashesWithState<C> || EquatesWithState<C>,
                        .key = &binding_of<K>,
                        .count = &count_elements<C>,
                        .set_count = [](void* object, std::size_t) { as<C>(object).clear(); }};
        if constexpr (HasMappedValues<C>) {
            binding.element = &binding_of<typename C::mapped_type>;
            binding.each = [](void* object, VisitEntry visit) {
                for (auto&& entry : as<C>(object)) {
                    visit(address_of(entry.first), address_of(entry.second));
                }
            };
            binding.insert = &insert_entry<C>;
        } else {
            binding.each = [](void* object, VisitEntry visit) {
                for (const K& key : as<C>(object)) visit(address_of(key), nullptr);
            };
            binding.insert = [](void* object, const Source& source) -> Result<void> {
                with_part<K>(source, 0, [&](K& key) { move_into(as<C>(object), key); });
                return {};
            };
        }
        if constexpr (!StandardKeyed<C>) binding.capacity = &capacity_of<C>;
        if constexpr (RepeatsKeys<C> && requires(C& keyed) { keyed.key_comp(); }) {
            binding.precedes = [](void* object, void* key, void* other) -> bool {
                return as<C>(object).key_comp()(as<const K>(key), as<const K>(other));
            };
        }
        return binding;
    }
};

} // namespace stele::detail
