/// @file
/// Include this header to save glm's types.
///
/// A vector or quaternion is saved as a struct with the fields `x`, `y`, `z` and `w`, or as many of
/// them as it has. A matrix is saved as an array of its columns. The saved form does not depend on
/// the type's qualifier or on any `GLM_FORCE` macro.
#pragma once

#include <stele/schema.hpp>

#include <glm/fwd.hpp>

namespace stele::detail {

/// The prefix of glm's names for types with this element type, such as the `d` of `dvec3`.
template <class T> consteval std::string_view glm_prefix() {
    if constexpr (std::is_same_v<T, bool>) {
        return "b";
    } else if constexpr (std::is_integral_v<T>) {
        constexpr std::array prefixes{"i8", "i16", "i", "i64", "u8", "u16", "u", "u64"};
        return prefixes[static_cast<std::size_t>(integer_kind<T>()) -
                        static_cast<std::size_t>(TypeKind::i8)];
    } else {
        return std::is_same_v<T, double> ? "d" : "";
    }
}

/// The name that a type has as a variant's alternative, such as `ivec2` or `mat4x3`.
template <class T> consteval auto glm_name(std::string_view stem, int size = 0, int rows = 0) {
    std::array<char, 12> name{};
    std::size_t end = 0;
    for (const char letter : glm_prefix<T>()) name[end++] = letter;
    for (const char letter : stem) name[end++] = letter;
    if (size != 0) name[end++] = static_cast<char>('0' + size);
    if (rows != 0 && rows != size) {
        name[end++] = 'x';
        name[end] = static_cast<char>('0' + rows);
    }
    return name;
}

/// Lists the components by name, because a quaternion's order in memory depends on macros.
template <class V, std::size_t Size>
inline constexpr auto glm_components = [] {
    constexpr BindingOf scalar = &binding_of<typename V::value_type>;
    std::array<Member, Size> members{};
    members[0] = {"x", scalar, [](void* owner) -> void* { return &as<V>(owner).x; }};
    if constexpr (Size > 1) {
        members[1] = {"y", scalar, [](void* owner) -> void* { return &as<V>(owner).y; }};
    }
    if constexpr (Size > 2) {
        members[2] = {"z", scalar, [](void* owner) -> void* { return &as<V>(owner).z; }};
    }
    if constexpr (Size > 3) {
        members[3] = {"w", scalar, [](void* owner) -> void* { return &as<V>(owner).w; }};
    }
    return members;
}();

template <glm::length_t Size, class T, glm::qualifier Q> struct Bind<glm::vec<Size, T, Q>> {
    static constexpr auto name = glm_name<T>("vec", static_cast<int>(Size));
    static constexpr Binding make() {
        return {.form = Form::structure,
                .name = name.data(),
                .members = glm_components<glm::vec<Size, T, Q>, std::size_t{Size}>};
    }
};

template <class T, glm::qualifier Q> struct Bind<glm::qua<T, Q>> {
    static constexpr auto name = glm_name<T>("quat");
    static constexpr Binding make() {
        return {.form = Form::structure,
                .name = name.data(),
                .members = glm_components<glm::qua<T, Q>, 4>};
    }
};

template <glm::length_t Columns, glm::length_t Rows, class T, glm::qualifier Q>
struct Bind<glm::mat<Columns, Rows, T, Q>> {
    using Column = glm::vec<Rows, T, Q>;
    static_assert(sizeof(glm::mat<Columns, Rows, T, Q>) == sizeof(Column) * std::size_t{Columns});

    static constexpr auto name =
        glm_name<T>("mat", static_cast<int>(Columns), static_cast<int>(Rows));
    static constexpr Binding make() {
        return {.form = Form::array,
                .name = name.data(),
                .element = &binding_of<Column>,
                .extent = std::size_t{Columns}};
    }
};

} // namespace stele::detail
