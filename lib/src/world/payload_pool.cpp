#include "world/payload_pool.hpp"

#include "snapshot/values.hpp"

namespace stele::detail {

PayloadPool::PayloadPool(Type type) : type_(std::move(type)) { (void)pack_value(type_, {}, zero_); }

void PayloadPool::put(void* object, Cell value) {
    Packed packed;
    RowWriter out(packed);
    out.copy(out.append(row_size(type_)), type_, value);
    std::string key(text_of(packed.bytes));
    for (const Column& large : packed.large) key += to_hex(large.hash());
    const std::scoped_lock lock(mutex_);
    const void* kept = &values_.try_emplace(std::move(key), std::move(packed)).first->second;
    store_as(object, kept);
}

Cell PayloadPool::get(const void* object) const {
    const auto* kept = static_cast<const Packed*>(load_as<const void*>(object));
    return (kept == nullptr ? zero_ : *kept).cell(type_);
}

} // namespace stele::detail
