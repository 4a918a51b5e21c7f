#include <stele/detail/memory.hpp>

#include <algorithm>
#include <cstdint>

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace stele::detail {
namespace {

constexpr std::size_t huge_page = std::size_t{2} << 20;

/// The first write to new memory then takes one fault in place of 512. It is only advice, so a
/// refusal is no failure.
void ask_for_huge_pages([[maybe_unused]] std::byte* memory, [[maybe_unused]] std::size_t size) {
#ifdef MADV_HUGEPAGE
    const std::size_t before = (0 - reinterpret_cast<std::uintptr_t>(memory)) % huge_page;
    if (size < before + huge_page) return;
    ::madvise(memory + before, (size - before) / huge_page * huge_page, MADV_HUGEPAGE);
#endif
}

} // namespace

AlignedBytes allocate(std::size_t size, std::size_t alignment) {
    AlignedBytes memory(static_cast<std::byte*>(::operator new(size, std::align_val_t{alignment})),
                        {alignment});
    ask_for_huge_pages(memory.get(), size);
    return memory;
}

void Arena::add_slab(std::size_t least) {
    const std::size_t size = std::max(least, std::min(size_ * 2, huge_page));
    slabs_.push_back(allocate(size, std::max(alignment_, size < huge_page ? 1 : huge_page)));
    size_ = size;
    used_ = 0;
}

} // namespace stele::detail
