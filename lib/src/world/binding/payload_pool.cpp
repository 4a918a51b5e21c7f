#include "world/binding/payload_pool.hpp"

#include <algorithm>

namespace stele::detail {

PayloadPool::PayloadPool(Type type) : type_(std::move(type)) { (void)pack_value(type_, {}, zero_); }

bool PayloadPool::Kept::operator<(const Kept& other) const {
    const int order = text_of(value.bytes).compare(text_of(other.value.bytes));
    if (order != 0) return order < 0;
    return std::ranges::lexicographical_compare(value.large, other.value.large, {}, &Column::hash,
                                                &Column::hash);
}

Storable PayloadPool::storable() {
    const auto destroy = [](void* first, std::size_t count) {
        for (std::size_t i = 0; i < count; ++i) release(static_cast<void**>(first) + i);
    };
    const auto move = [](void* to, void* from, std::size_t count) {
        copy_bytes(to, from, count * sizeof(void*));
        for (std::size_t i = 0; i < count; ++i) retain(static_cast<void**>(to) + i);
    };
    return {.destroy = destroy, .move = move};
}

void PayloadPool::put(void* payload, Cell value) {
    Packed packed;
    RowWriter out(packed);
    out.copy(out.append(row_size(type_)), type_, value);
    std::unique_lock lock(mutex_);
    const Kept& kept = *values_.insert({std::move(packed), this}).first;
    ++kept.count;
    lock.unlock();
    release(payload);
    store_as(payload, static_cast<const void*>(&kept));
}

Cell PayloadPool::get(const void* payload) const {
    const Kept* kept = kept_by(payload);
    return (kept == nullptr ? zero_ : kept->value).cell(type_);
}

void PayloadPool::retain(const void* payload) {
    const Kept* kept = kept_by(payload);
    if (kept == nullptr) return;
    const std::scoped_lock lock(kept->pool->mutex_);
    ++kept->count;
}

void PayloadPool::release(const void* payload) {
    const Kept* kept = kept_by(payload);
    if (kept == nullptr) return;
    PayloadPool& pool = *kept->pool;
    const std::scoped_lock lock(pool.mutex_);
    if (--kept->count == 0) pool.values_.erase(pool.values_.find(*kept));
}

std::shared_ptr<const void> PayloadPool::share(const void* payload) {
    const Kept* kept = kept_by(payload);
    if (kept == nullptr) return nullptr;
    retain(payload);
    return {static_cast<const void*>(kept),
            [pool = kept->pool->weak_from_this().lock()](const void* copy) { release(&copy); }};
}

} // namespace stele::detail
