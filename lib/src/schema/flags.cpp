#include <stele/detail/flags.hpp>

#include "base/support.hpp"

namespace stele::detail {

std::string split_flags(const void* flags, std::size_t size) {
    std::uint64_t rest = 0;
    copy_bytes(&rest, flags, size);
    std::string elements;
    for (; rest != 0; rest &= rest - 1) {
        const std::uint64_t bit = std::uint64_t{1} << std::countr_zero(rest);
        elements.append(reinterpret_cast<const char*>(&bit), size);
    }
    return elements;
}

void join_flags(std::string_view elements, void* flags, std::size_t size) {
    std::uint64_t all = 0;
    for (; !elements.empty(); elements.remove_prefix(size)) {
        std::uint64_t bits = 0;
        copy_bytes(&bits, elements.data(), size);
        all |= bits;
    }
    copy_bytes(flags, &all, size);
}

} // namespace stele::detail
