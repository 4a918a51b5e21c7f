#include "world/binding/derived.hpp"

#include "base/support.hpp"

#include <stele/detail/derived.hpp>

#include <algorithm>
#include <cstdlib>

#ifndef _MSC_VER
#include <cxxabi.h>
#endif

namespace stele::detail {
namespace {

#ifdef _MSC_VER
bool same_in_another_library(const std::type_info& a, const std::type_info& b) { return a == b; }
std::string readable_name(const std::type_info& type) { return type.name(); }
#else
/// `==` will not do. Under libc++ it tells a class from itself in a library that hides its symbols,
/// and with clang and libstdc++ it takes classes of two anonymous namespaces for one.
bool same_in_another_library(const std::type_info& a, const std::type_info& b) {
    return std::strcmp(a.name(), b.name()) == 0 && std::strstr(a.name(), "_GLOBAL__N") == nullptr;
}

std::string readable_name(const std::type_info& type) {
    const std::unique_ptr<char, decltype(&std::free)> name(
        abi::__cxa_demangle(type.name(), nullptr, nullptr, nullptr), &std::free);
    return name != nullptr ? name.get() : type.name();
}
#endif

} // namespace

std::size_t find_derived(const std::type_info& type,
                         std::span<const std::type_info* const> listed) {
    auto found = std::ranges::find(listed, &type);
    if (found == listed.end()) {
        found = std::ranges::find_if(listed, [&](const std::type_info* each) {
            return same_in_another_library(*each, type);
        });
    }
    return static_cast<std::size_t>(found - listed.begin());
}

Fault no_alternative(const Binding& variant, void* object) {
    if (variant.held_type == nullptr) {
        return {"a variant that an exception left without a value cannot be saved"};
    }
    return {cat("it points to an object of the class ", readable_name(variant.held_type(object)),
                ", which cannot be saved until STELE_DERIVED(", variant.name, ", ...) lists it")};
}

} // namespace stele::detail
