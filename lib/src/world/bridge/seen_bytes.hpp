// Telling that objects have not changed, without saving them again.
//
// An object whose bytes are its row is compared with its page. Any other has to be converted first,
// which is slow, so a bridge keeps its raw bytes to compare it with.
#pragma once

#include "snapshot/pages/column.hpp"
#include "world/binding/plan.hpp"

namespace stele::detail {

/// Whether objects with equal bytes are saved alike.
bool is_saved_from_bytes(const Plan& plan);

/// The raw bytes of objects whose fields are each saved from their bytes, or are a vector of such
/// elements.
class ListedBytes {
  public:
    /// Nothing if the type has other fields, or if saving it is only copying.
    static std::optional<ListedBytes> of(const Plan& plan);

    /// Valid until the next call. `plan` is the same as before.
    ByteView read(const Plan& plan, std::span<std::byte* const> objects);

  private:
    void add(const Plan& plan, std::size_t offset, std::span<std::byte* const> objects);
    void add_vectors(const Plan& plan, std::size_t offset, std::span<std::byte* const> objects);
    std::byte* take(std::size_t size);

    Bytes bytes_;
    std::size_t size_ = 0;
    std::vector<ByteView> vectors_;
};

/// The raw bytes of each range of a column, beside the range that was made of them.
class SeenBytes {
  public:
    /// Calls `make` unless these very bytes were seen last time.
    RangeRef range(std::size_t index, ByteView bytes, const RangeRef& previous,
                   FunctionRef<RangeRef()> make);
    void keep_first(std::size_t ranges);

  private:
    struct Seen {
        Bytes bytes;
        RangeRef range;
    };
    std::vector<Seen> seen_;
};

} // namespace stele::detail
