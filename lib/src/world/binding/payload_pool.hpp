// The payloads of a run-time relation that has strings or lists.
//
// Lists of pairs move payloads as bytes, so such a payload is a pointer to a value that is kept
// here, or null for zero. Each value counts the payloads that point to it, and goes with the last.
// Objects outside those lists are counted by their `ObjectType`, events through `share`, and pairs
// by their relation. The pool owns the values, so a relation that ends has nothing to release.
#pragma once

#include "snapshot/pages/values.hpp"

#include <stele/detail/binding.hpp>

#include <mutex>

namespace stele::detail {

/// Any thread can call any function.
class PayloadPool : public std::enable_shared_from_this<PayloadPool> {
  public:
    explicit PayloadPool(Type type);

    /// A payload's `move` counts the new one, and leaves the old one as it is.
    static Storable storable();

    /// Gives a payload another value. Equal values are kept once.
    void put(void* payload, Cell value);
    [[nodiscard]] Cell get(const void* payload) const;

    /// For a payload that has been copied as bytes, and for its end. It need not be aligned.
    static void retain(const void* payload);
    static void release(const void* payload);
    /// Keeps a payload's value, and its pool, for as long as the result lives.
    static std::shared_ptr<const void> share(const void* payload);

  private:
    struct Kept {
        Packed value;
        PayloadPool* pool;
        mutable std::size_t count = 0;

        /// By the bytes, and the hashes of the large values.
        bool operator<(const Kept& other) const;
    };
    static const Kept* kept_by(const void* payload) {
        return static_cast<const Kept*>(load_as<const void*>(payload));
    }

    Type type_;
    Packed zero_;
    std::mutex mutex_;
    std::set<Kept> values_;
};

} // namespace stele::detail
