#pragma once

#include <stele/stele.hpp>

template <class T, class Unit = void> struct Stat {
    T hp{};
};
template <class T, class Unit> STELE_FIELDS((Stat<T, Unit>), hp);

/// In a shared library of its own, which spells the type another way.
__attribute__((visibility("default"))) void hurt_everyone(stele::World& world);
