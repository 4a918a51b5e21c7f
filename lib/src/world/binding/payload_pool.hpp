#pragma once

#include "snapshot/pages/values.hpp"

#include <map>
#include <mutex>

namespace stele::detail {

/// Each distinct value that a run-time relation with strings or lists has had as a payload. Pairs
/// and events are copied as bytes, so they hold pointers, and nothing here is ever freed.
class PayloadPool {
  public:
    explicit PayloadPool(Type type) : type_(std::move(type)) { (void)pack_value(type_, {}, zero_); }

    /// Writes the pointer to `object`.
    void put(void* object, Cell value) {
        Packed packed;
        RowWriter out(packed);
        out.copy(out.append(row_size(type_)), type_, value);
        std::string key(text_of(packed.bytes));
        for (const Column& large : packed.large) key += to_hex(large.hash());
        const std::scoped_lock lock(mutex_);
        const void* kept = &values_.try_emplace(std::move(key), std::move(packed)).first->second;
        store_as(object, kept);
    }

    /// A null pointer stands for zero.
    [[nodiscard]] Cell get(const void* object) const {
        const auto* kept = static_cast<const Packed*>(load_as<const void*>(object));
        return (kept == nullptr ? zero_ : *kept).cell(type_);
    }

  private:
    Type type_;
    Packed zero_;
    std::mutex mutex_;
    /// By the bytes, and the hashes of the large values.
    std::map<std::string, Packed> values_;
};

} // namespace stele::detail
