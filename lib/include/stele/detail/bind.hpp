// Chooses the binding of a C++ type: `Bind<T>::make()`.
#pragma once

#include <stele/detail/aggregate.hpp>
#include <stele/detail/class_layout.hpp>
#include <stele/detail/construct.hpp>
#include <stele/detail/large.hpp>
#include <stele/detail/listing.hpp>
#include <stele/detail/refusal.hpp>
#include <stele/entity.hpp>

#include <new>

namespace stele::detail {

template <class T> const Binding& binding_of();

template <class T>
concept HasFields = requires { stele_fields(SteleTag<T>{}); };
template <class T>
concept HasValues = requires { stele_enum(SteleTag<T>{}); };
template <class T>
concept HasFlags = requires { stele_flags(SteleTag<T>{}); };

/// Whether the game has described `T` itself.
template <class T>
inline constexpr bool has_description =
    HasFields<T> || HasAdapter<T> || HasValues<T> || HasFlags<T>;

/// Plain `char` is `u8` and an enum of unstated width is signed, whatever this compiler makes of
/// them.
template <class T> consteval TypeKind integer_kind() {
    if constexpr (std::is_enum_v<T>) {
        using Width = std::underlying_type_t<T>;
        if constexpr (requires { T{Width{}}; }) {
            return std::is_same_v<Width, bool> ? TypeKind::u8 : integer_kind<Width>();
        } else {
            return integer_kind<std::make_signed_t<Width>>();
        }
    } else {
        static_assert(!std::is_same_v<T, wchar_t>,
                      "stele: wchar_t differs between platforms; use char16_t or char32_t");
        constexpr bool is_signed = std::is_signed_v<T> && !std::is_same_v<T, char>;
        constexpr int step = sizeof(T) == 1 ? 0 : sizeof(T) == 2 ? 1 : sizeof(T) == 4 ? 2 : 3;
        return static_cast<TypeKind>(static_cast<int>(is_signed ? TypeKind::i8 : TypeKind::u8) +
                                     step);
    }
}

template <class T>
concept Integer = (std::is_integral_v<T> && sizeof(T) <= 8 && !std::is_same_v<T, wchar_t>) ||
                  std::is_same_v<T, std::byte>;

/// For the types that the game has not described itself. Other headers specialise it, and may name
/// the types that theirs hold as `Parts`.
template <class T> struct Bind {
    static constexpr bool refuses = true;
};

template <class T>
concept Scalar = Integer<T> || std::is_same_v<T, float> || std::is_same_v<T, double> ||
                 std::is_same_v<T, Entity>;

template <Scalar T> struct Bind<T> {
    static constexpr Binding make() {
        if constexpr (std::is_same_v<T, bool>) {
            return {.scalar = TypeKind::boolean};
        } else if constexpr (Integer<T>) {
            return {.scalar = integer_kind<T>()};
        } else if constexpr (std::is_same_v<T, Entity>) {
            return {.scalar = TypeKind::entity};
        } else {
            return {.scalar = sizeof(T) == 4 ? TypeKind::f32 : TypeKind::f64};
        }
    }
};

/// The types that a built-in one holds. Asking must not instantiate their bindings, so no `Bind`
/// has a static member whose type is deduced from them.
template <class T> constexpr auto parts_of() {
    if constexpr (requires { typename Bind<T>::Parts; }) {
        return typename Bind<T>::Parts{};
    } else if constexpr (std::is_array_v<T>) {
        return Pack<std::remove_extent_t<T>>{};
    } else if constexpr (requires { typename T::value_type; }) {
        return Pack<typename T::value_type>{};
    } else {
        return Pack<>{};
    }
}

struct Accepted {
    template <class Next> constexpr Next operator|(Next next) const { return next; }
};
template <class T> struct Refused {
    using Type = T;
    template <class Next> constexpr Refused operator|(Next) const { return {}; }
};

template <class T, int Depth> constexpr auto find_refused();

template <int Depth, class... Ts> constexpr auto find_refused(Pack<Ts...>) {
    return (Accepted{} | ... | find_refused<Ts, Depth>());
}

/// A load has to make the elements of a list, but finds those of an array or tuple in place.
template <class Whole, class... Ts> constexpr auto find_unmade(Pack<Ts...>) {
    if constexpr (std::is_array_v<Whole> || requires { std::tuple_size<Whole>::value; }) {
        return Accepted{};
    } else {
        return (Accepted{} | ... |
                std::conditional_t<Constructible<Ts>, Accepted, Refused<NoConstructor<Ts>>>{});
    }
}

/// Looks through containers, so that a refusal can name the field that holds them. A container may
/// hold itself, so it gives up at some depth; the bindings below that then refuse for themselves.
template <class T, int Depth> constexpr auto find_refused() {
    if constexpr (std::is_reference_v<T> || std::is_const_v<T>) {
        return Refused<T>{};
    } else if constexpr (has_description<T> || Depth == 0) {
        return Accepted{};
    } else if constexpr (requires { Bind<T>::refuses; }) {
        return std::conditional_t<std::is_empty_v<T>, Accepted, Refused<T>>{};
    } else {
        return find_refused<Depth - 1>(parts_of<T>()) | find_unmade<T>(parts_of<T>());
    }
}

template <class T> using RefusalOf = decltype(find_refused<T, 8>());
template <class T> inline constexpr bool is_accepted = std::is_same_v<RefusalOf<T>, Accepted>;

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

template <class T>
concept HasWholeAdapter =
    requires(const T& value) { Adapter<T>::load(Adapter<T>::save(value, Context{}), Context{}); };

template <class T>
concept DependsOnlyOnValue = Adapter<T>::depends_only_on_value;

template <class T, class Saved> Result<void> adapt(Saved& saved, Context context, TakeObject take) {
    Result<T> loaded = Adapter<T>::load(std::move(saved), context);
    if (!loaded.has_value()) return loaded.error();
    take(std::addressof(*loaded));
    return {};
}

template <class T, class Saved> Result<void> create_adapted(const Source& source, TakeObject take) {
    Result<void> outcome;
    with_part<Saved>(source, 0,
                     [&](Saved& saved) { outcome = adapt<T>(saved, source.context, take); });
    return outcome;
}

template <class T> constexpr Binding bind_adapted() {
    using Saved =
        std::remove_cvref_t<decltype(Adapter<T>::save(std::declval<const T&>(), Context{}))>;
    Binding binding{
        .form = Form::adapted,
        .indirect = !DependsOnlyOnValue<T>,
        .normalises = true,
        .element = &binding_of<Saved>,
        .save = [](void* object, Context context, FunctionRef<void(void*)> use) {
            const T& value = as<const T>(object);
            if constexpr (Large<decltype(Adapter<T>::save(value, context))>) {
                use(&*Boxed<Saved>(FromCall{}, [&] { return Adapter<T>::save(value, context); }));
            } else {
                const Saved& saved = Adapter<T>::save(value, context);
                use(const_cast<Saved*>(&saved));
            }
        }};
    if constexpr (!HasDefault<T>) binding.create = &create_adapted<T, Saved>;
    if constexpr (HasDefault<Saved>) {
        binding.load = [](void* object, Context context, FunctionRef<bool(void*)> fill) {
            return with_new<Saved>([&](Saved& saved) -> Result<void> {
                if (!fill(&saved)) return {};
                return adapt<T>(saved, context, [&](void* made) { replace<T>(object, made); });
            });
        };
    } else {
        binding.insert = [](void* object, const Source& source) {
            return create_adapted<T, Saved>(source, [&](void* made) { replace<T>(object, made); });
        };
    }
    return binding;
}

template <class T> constexpr Binding make_binding() {
    Binding made;
    if constexpr (HasWholeAdapter<T>) {
        made = bind_adapted<T>();
    } else if constexpr (HasAdapter<T>) {
        return made;
    } else if constexpr (HasValues<T>) {
        made = {.form = Form::enumeration,
                .scalar = integer_kind<T>(),
                .name = stele_enum(SteleTag<T>{}).type_name,
                .enumerators = values_of<T>};
    } else if constexpr (HasFields<T>) {
        made = bind_struct<T>(stele_fields(SteleTag<T>{}));
    } else if constexpr (requires { Bind<T>::refuses; }) {
        made.form = Form::structure; // a tag
    } else {
        made = Bind<T>::make();
    }
    made.size = sizeof(T); // NOLINT(bugprone-sizeof-expression): T may be a pointer
    made.alignment = alignof(T);
    made.trivially_copyable = std::is_trivially_copyable_v<T>;
    return made;
}

template <class T, class... Entries> consteval bool lists_all(const FieldList<Entries...>&) {
    if constexpr (std::is_aggregate_v<T> && (!is_without_address<Entries> && ...)) {
        return lists_every_field<T, typename Listing<Entries>::Cover...>();
    } else {
        return true;
    }
}

template <class T> const Binding& binding_of() {
    static_assert(!HasAdapter<T> || HasWholeAdapter<T>,
                  "stele: an Adapter needs static save(value, Context) and load(saved, Context)");
    if constexpr (HasFields<T> && !HasAdapter<T>) {
        static_assert(lists_all<T>(stele_fields(SteleTag<T>{})),
                      "stele: STELE_FIELDS leaves out a field of this struct; list it, or list it "
                      "as transient(name)");
    }
    if constexpr (is_accepted<T>) {
        static constexpr Binding binding = make_binding<T>();
        return binding;
    } else {
        return refused<typename RefusalOf<T>::Type, InType<T>>();
    }
}

template <class T> constexpr bool has_refusal();

template <class Entry> constexpr bool is_refused_entry() {
    if constexpr (requires { typename Listing<Entry>::Saved; }) {
        return has_refusal<std::remove_all_extents_t<typename Listing<Entry>::Saved>>();
    } else {
        return is_without_address<Entry>;
    }
}

/// Whether `T` or a field of it is refused, which says more than that it cannot be made or moved.
template <class T> constexpr bool has_refusal() {
    if constexpr (HasFields<T> && !HasAdapter<T>) {
        return []<class... Entries>(const FieldList<Entries...>&) {
            return (is_refused_entry<Entries>() || ...);
        }(stele_fields(SteleTag<T>{}));
    } else {
        return !is_accepted<T>;
    }
}

template <class T, bool Described> const Binding& unstorable() {
    if constexpr (Described && has_refusal<T>()) {
        return binding_of<T>();
    } else {
        static_assert(std::is_default_constructible_v<T>,
                      "stele: a component, payload or resource needs a default constructor");
        static_assert(!std::is_default_constructible_v<T>,
                      "stele: a component or resource must be movable");
        static constexpr Binding none;
        return none;
    }
}

template <class T> inline constexpr bool needs_storage = !std::is_empty_v<T> || HasAdapter<T>;

template <class T> constexpr Storable make_storable(BindingOf binding) {
    Storable storable{.binding = binding, .empty = !needs_storage<T>};
    storable.construct = [](void* first, std::size_t count) noexcept {
        for (std::size_t i = 0; i < count; ++i) {
            ::new (static_cast<void*>(static_cast<T*>(first) + i)) T();
        }
    };
    if constexpr (!std::is_trivially_copyable_v<T>) {
        storable.destroy = [](void* first, std::size_t count) {
            std::destroy_n(static_cast<T*>(first), count);
        };
        storable.move = [](void* to, void* from, std::size_t count) noexcept {
            std::uninitialized_move_n(static_cast<T*>(from), count, static_cast<T*>(to));
        };
    }
    return storable;
}

/// Shows nothing of a `T`.
template <class T> const Binding& opaque_binding() {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer
    static constexpr Binding binding{
        .form = Form::structure, .size = sizeof(T), .alignment = alignof(T)};
    return binding;
}

template <class T, bool Described> constexpr Storable checked_storable() {
    if constexpr (!std::is_default_constructible_v<T> ||
                  !(std::is_trivially_copyable_v<T> || std::is_move_constructible_v<T>)) {
        return {.binding = &unstorable<T, Described>};
    } else if constexpr (Described) {
        return make_storable<T>(&binding_of<T>);
    } else {
        return make_storable<T>(&opaque_binding<T>);
    }
}

template <class T> inline constexpr Storable storable_of = checked_storable<T, true>();
template <class T> inline constexpr Storable opaque_storable = checked_storable<T, false>();

} // namespace stele::detail
