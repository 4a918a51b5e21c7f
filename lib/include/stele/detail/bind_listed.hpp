// The bindings of the structs and enums that a macro describes.
#pragma once

#include <stele/detail/aggregate.hpp>
#include <stele/detail/class_layout.hpp>
#include <stele/detail/large.hpp>
#include <stele/detail/savable.hpp>

namespace stele::detail {

template <class Pointer> struct MemberPointer;
template <class M, class C> struct MemberPointer<M C::*> {
    using Type = M;
    using Owner = C;
};

template <class T, auto Pointer, bool Transient> constexpr Member bind_field(const char* name) {
    using M = typename MemberPointer<decltype(Pointer)>::Type;
    constexpr auto address = [](void* owner) {
        return const_cast<void*>(
            static_cast<const volatile void*>(std::addressof(as<T>(owner).*Pointer)));
    };
    if constexpr (Transient && std::is_swappable_v<M>) {
        return {.name = name, .address = address, .swap = [](void* owner, void* other) {
                    swap_values(as<T>(owner).*Pointer, as<T>(other).*Pointer);
                }};
    } else if constexpr (Transient) {
        return {.name = name, .address = address};
    } else if constexpr (!is_accepted<M>) {
        return {name, &refused<typename RefusalOf<M>::Type, InField<Pointer>>, address};
    } else {
        return {name, &binding_of<M>, address};
    }
}

/// `removed` or `skip_rest`.
template <class Entry> struct Listing {
    using Cover = CoversNothing;
    static constexpr bool is_member = false;
    template <class T>
    static constexpr bool allows_layout_check = !std::is_same_v<Entry, ListedRest>;

    template <class T, std::size_t> static constexpr Member bind(Listed listed) {
        return {.was = listed.was};
    }
};

template <auto Pointer, bool Transient> struct Listing<ListedField<Pointer, Transient>> {
    using Owner = typename MemberPointer<decltype(Pointer)>::Owner;
    using Held = typename MemberPointer<decltype(Pointer)>::Type;
    using Saved = std::conditional_t<Transient, bool, Held>;
    using Cover = Covers<Owner, Held>;
    static constexpr bool is_member = true;
    template <class T> static constexpr bool allows_layout_check = AtFixedPlace<T, Owner>;

    template <class T, std::size_t> static constexpr Member bind(Listed listed) {
        Member member = bind_field<T, Pointer, Transient>(listed.name);
        member.was = listed.was;
        member.owner = &declaring_class<Owner>;
        member.size = Cover::size;
        member.alignment = alignof(Held);
        member.owner_address = &address_of_owner<T, Owner>;
        if constexpr (Transient && !std::is_const_v<Held> &&
                      (std::is_arithmetic_v<Held> || std::is_same_v<Held, Entity>)) {
            member.number_type = name_key<Held>;
        }
        if constexpr (!std::is_aggregate_v<T> || !std::is_aggregate_v<Owner>) {
            member.repeats_empty_base =
                StartsWithEmptyBaseOf<std::remove_all_extents_t<Held>, Owner>;
        }
        return member;
    }
};

template <class Base> struct Listing<ListedBase<Base>> {
    static_assert(
        HasFields<Base> && !HasAdapter<Base>,
        "stele: base(Type) needs a type that has STELE_FIELDS of its own, and no Adapter");
    using Saved = Base;
    using Cover = CoversBase<Base>;
    static constexpr bool is_member = true;
    template <class T> static constexpr bool allows_layout_check = AtFixedPlace<T, Base>;

    template <class T, std::size_t> static constexpr Member bind(Listed listed) {
        return {.binding = &binding_of<Base>,
                .address = listed.upcast,
                .owner = &declaring_class<Base>,
                .owner_address = listed.upcast,
                .size = std::is_empty_v<Base> ? 0 : sizeof(Base),
                .alignment = alignof(Base)};
    }
};

template <class Entry> inline constexpr bool is_without_address = false;
template <class Held> inline constexpr bool is_without_address<ListedWithoutAddress<Held>> = true;

template <class T, std::size_t Index, class Held> const Binding& refused_without_address() {
    static constexpr std::string_view name = stele_fields(SteleTag<T>{}).fields[Index].name;
    constexpr auto named = [] {
        FieldName<name.size() + 1> made{};
        for (std::size_t i = 0; i != name.size(); ++i) made.text[i] = name[i];
        return made;
    }();
    return refused<std::conditional_t<std::is_reference_v<Held>, Held, BitField<Held>>,
                   InFieldOf<T, named>>();
}

template <class Held> struct Listing<ListedWithoutAddress<Held>> : Listing<ListedRest> {
    template <class T, std::size_t Index> static constexpr Member bind(Listed) {
        return {.binding = &refused_without_address<T, Index, Held>};
    }
};

/// The fields and bases come first, in the order of the macro.
template <class T, class... Entries, std::size_t... I>
constexpr auto bind_fields(const FieldList<Entries...>& list, std::index_sequence<I...>) {
    const std::array<Member, sizeof...(Entries)> listed{
        Listing<Entries>::template bind<T, I>(list.fields[I])...};
    constexpr std::array<bool, sizeof...(Entries)> is_member{Listing<Entries>::is_member...};
    std::array<Member, sizeof...(Entries)> bound{};
    std::size_t front = 0;
    std::size_t back = bound.size();
    for (std::size_t i = 0; i != bound.size(); ++i) {
        bound[is_member[i] ? front++ : --back] = listed[i];
    }
    return bound;
}

template <class T>
inline constexpr auto fields_of =
    bind_fields<T>(stele_fields(SteleTag<T>{}),
                   std::make_index_sequence<stele_fields(SteleTag<T>{}).fields.size()>{});

template <class T, class... Entries>
constexpr Binding bind_struct(const FieldList<Entries...>& list) {
    constexpr std::array<bool, sizeof...(Entries)> is_member{Listing<Entries>::is_member...};
    constexpr std::array<bool, sizeof...(Entries)> allows{
        Listing<Entries>::template allows_layout_check<T>...};
    std::size_t count = 0;
    for (const bool counted : is_member) count += counted ? 1 : 0;
    const std::span<const Member> listed = fields_of<T>;
    Binding binding{.form = Form::structure,
                    .name = list.type_name,
                    .members = listed.first(count),
                    .removed = listed.subspan(count)};
    if constexpr (!std::is_empty_v<T>) {
        binding.layout = class_layout<T>();
        for (const bool allowed : allows) {
            if (!allowed) binding.layout.checkable = false;
        }
    }
    return binding;
}

template <class E, std::size_t N>
constexpr std::array<NamedNumber, N> named_numbers(const ValueList<E, N>& list) {
    std::array<NamedNumber, N> numbers{};
    for (std::size_t i = 0; i < numbers.size(); ++i) {
        numbers[i] = {list.values[i].name, static_cast<std::int64_t>(list.values[i].value),
                      list.values[i].was};
    }
    return numbers;
}

template <class E> inline constexpr auto values_of = named_numbers(stele_enum(SteleTag<E>{}));

} // namespace stele::detail
