// The binding of an enum with `STELE_FLAGS`: a set with one element for each bit that is set.
#pragma once

#include <stele/detail/converted.hpp>

namespace stele::detail {

/// The bytes of one integer of `size` bytes for each bit that is set in `flags`, ascending.
std::string split_flags(const void* flags, std::size_t size);
/// The reverse. An element may have any number of bits.
void join_flags(std::string_view elements, void* flags, std::size_t size);

template <class E> struct OneFlag {
    E bit;
};

template <class E> struct Bind<OneFlag<E>> {
    static constexpr auto listed = named_numbers(stele_flags(SteleTag<E>{}));
    static constexpr Binding make() {
        // It is unsigned, so that the top bit is the last and has one number on every compiler.
        return {.form = Form::enumeration,
                .scalar = integer_kind<std::make_unsigned_t<E>>(),
                .enumerators = listed};
    }
};

template <class E> struct FlagList {
    /// As from `split_flags`. A string holds the usual few without allocating.
    std::string elements;
};

template <class E> struct Bind<FlagList<E>> {
    static std::string& elements(void* object) { return as<FlagList<E>>(object).elements; }

    static constexpr Binding make() {
        Binding binding{.form = Form::sequence};
        binding.meaning = Meaning::flags;
        binding.contiguous = true;
        binding.element = &binding_of<OneFlag<E>>;
        binding.count = [](void* object) { return elements(object).size() / sizeof(E); };
        binding.set_count = [](void* object, std::size_t count) {
            elements(object).resize(count * sizeof(E));
        };
        binding.at = [](void* object, std::size_t index) -> void* {
            return &elements(object)[index * sizeof(E)];
        };
        return binding;
    }
};

template <HasFlags E> struct Bind<E> {
    static FlagList<E> save(const E& flags) { return {split_flags(&flags, sizeof(E))}; }
    static void load(const FlagList<E>& saved, E& flags) {
        join_flags(saved.elements, &flags, sizeof(E));
    }
    static constexpr Binding make() {
        return bind_converted<E, FlagList<E>>(stele_flags(SteleTag<E>{}).type_name, true);
    }
};

} // namespace stele::detail
