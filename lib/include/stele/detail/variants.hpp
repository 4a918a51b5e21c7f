// The binding of `variant`.
#pragma once

#include <stele/detail/bind.hpp>

#include <variant>

namespace stele::detail {

template <class... Ts>
inline constexpr bool can_assemble<std::variant<Ts...>> = (MovablePart<Ts> && ...);

template <> struct Bind<std::monostate> {
    static constexpr Binding make() { return {.form = Form::structure, .name = "none"}; }
};

template <class... Ts> struct Bind<std::variant<Ts...>> {
    using C = std::variant<Ts...>;
    using Parts = Pack<Ts...>;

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
    static constexpr std::array<Member, sizeof...(Ts)> members = alternatives<C>();

    /// The standard's `emplace` may go through a whole variant on the stack.
    template <std::size_t I, class... Held> static void emplace(C& variant, Held&&... held) {
        if constexpr (Large<C>) {
            std::destroy_at(&variant);
            // There is no variant to go back to if this throws.
            [&]() noexcept {
                ::new (&variant) C(std::in_place_index<I>, std::forward<Held>(held)...);
            }();
        } else {
            variant.template emplace<I>(std::forward<Held>(held)...);
        }
    }

    template <std::size_t... I>
    static void choose(C& variant, std::size_t index, std::index_sequence<I...>) {
        ((index == I ? emplace<I>(variant) : void()), ...);
    }

    /// Calls `use` with the index of the alternative that `source` holds, and its value.
    template <std::size_t I = 0, class Use>
    static void with_held(const Source& source, const Use& use) {
        if constexpr (I != sizeof...(Ts)) {
            using T = std::variant_alternative_t<I, C>;
            if (source.held != I) return with_held<I + 1>(source, use);
            with_part<T>(source, I,
                         [&](T& held) { use(std::integral_constant<std::size_t, I>{}, held); });
        }
    }

    static constexpr Binding make() {
        Binding binding{.form = Form::variant,
                        .members = members,
                        .count = [](void* object) { return as<C>(object).index(); },
                        .at =
                            [](void* object, std::size_t) {
                                return std::visit([](auto& held) -> void* { return &held; },
                                                  as<C>(object));
                            }};
        if constexpr ((HasDefault<Ts> && ...)) {
            binding.set_count = [](void* object, std::size_t index) {
                choose(as<C>(object), index, std::index_sequence_for<Ts...>{});
            };
        } else {
            binding.insert = [](void* object, const Source& source) -> Result<void> {
                with_held(source, [&](auto index, auto& held) {
                    emplace<decltype(index)::value>(as<C>(object), std::move(held));
                });
                return {};
            };
        }
        if constexpr (!HasDefault<C>) {
            binding.create = [](const Source& source, TakeObject take) -> Result<void> {
                with_held(source, [&](auto index, auto& held) {
                    Local<C> whole(std::in_place, std::in_place_index<decltype(index)::value>,
                                   std::move(held));
                    take(&*whole);
                });
                return {};
            };
        }
        return binding;
    }
};

} // namespace stele::detail
