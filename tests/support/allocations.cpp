#include "support/allocations.hpp"

#include <cstdlib>
#include <new>

namespace {
thread_local std::size_t bytes_allocated = 0;
thread_local std::size_t allocations_made = 0;
thread_local std::size_t largest_allocation = 0;
thread_local std::size_t bytes_held = 0;

void note_allocation(std::size_t size) {
    bytes_allocated += size;
    ++allocations_made;
    if (size > largest_allocation) largest_allocation = size;
}
} // namespace

#ifdef STELE_SANITIZED

extern "C" std::size_t __sanitizer_get_allocated_size(const volatile void* memory);
extern "C" int __sanitizer_get_ownership(const volatile void* memory);

// A sanitizer keeps its own operators, and with them its checks, and calls these.
extern "C" void __sanitizer_malloc_hook(const volatile void*, std::size_t size) {
    note_allocation(size);
    bytes_held += size;
}
extern "C" void __sanitizer_free_hook(const volatile void* memory) {
    if (__sanitizer_get_ownership(memory) != 0)
        bytes_held -= __sanitizer_get_allocated_size(memory);
}

#else

#ifdef _WIN32
#include <malloc.h>
#define ALLOCATE_ALIGNED(alignment, size) _aligned_malloc(size, alignment)
#define FREE_ALIGNED _aligned_free
#define SIZE_OF_BLOCK _msize
#else
#define ALLOCATE_ALIGNED std::aligned_alloc
#define FREE_ALIGNED std::free
#ifdef __APPLE__
#include <malloc/malloc.h>
#define SIZE_OF_BLOCK malloc_size
#else
#include <malloc.h>
#define SIZE_OF_BLOCK malloc_usable_size
#endif
#endif

// The standard library's array and nothrow forms call these.
void* operator new(std::size_t size, std::align_val_t alignment) {
    note_allocation(size);
    const auto unit = static_cast<std::size_t>(alignment);
    if (void* memory = ALLOCATE_ALIGNED(unit, (size / unit + 1) * unit)) return memory;
    throw std::bad_alloc();
}
void* operator new(std::size_t size) {
    note_allocation(size);
    void* memory = std::malloc(size == 0 ? 1 : size);
    if (memory == nullptr) throw std::bad_alloc();
    bytes_held += SIZE_OF_BLOCK(memory);
    return memory;
}
void operator delete(void* memory) noexcept {
    if (memory != nullptr) bytes_held -= SIZE_OF_BLOCK(memory);
    std::free(memory);
}
void operator delete(void* memory, std::align_val_t) noexcept { FREE_ALIGNED(memory); }
void operator delete(void* memory, std::size_t) noexcept { operator delete(memory); }
void operator delete(void* memory, std::size_t, std::align_val_t alignment) noexcept {
    operator delete(memory, alignment);
}

#endif

std::size_t test::allocations_in(stele::detail::FunctionRef<void()> action) {
    const std::size_t before = allocations_made;
    action();
    return allocations_made - before;
}

std::size_t test::bytes_allocated_in(stele::detail::FunctionRef<void()> action) {
    const std::size_t before = bytes_allocated;
    action();
    return bytes_allocated - before;
}

std::size_t test::largest_allocation_in(stele::detail::FunctionRef<void()> action) {
    largest_allocation = 0;
    action();
    return largest_allocation;
}

std::ptrdiff_t test::bytes_kept_by(stele::detail::FunctionRef<void()> action) {
    const std::size_t before = bytes_held;
    action();
    return static_cast<std::ptrdiff_t>(bytes_held - before);
}
