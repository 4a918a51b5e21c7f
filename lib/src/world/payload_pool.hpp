#pragma once

#include "snapshot/row_writer.hpp"

#include <map>
#include <mutex>

namespace stele::detail {

/// Each distinct value that a run-time relation with strings or lists has had as a payload. Pairs
/// and events are copied as bytes, so they hold pointers, and nothing here is ever freed.
class PayloadPool {
  public:
    explicit PayloadPool(Type type);

    /// Writes the pointer to `object`.
    void put(void* object, Cell value);
    /// A null pointer stands for zero.
    [[nodiscard]] Cell get(const void* object) const;

  private:
    Type type_;
    Packed zero_;
    std::mutex mutex_;
    /// By the bytes, and the hashes of the large values.
    std::map<std::string, Packed> values_;
};

} // namespace stele::detail
