// Numbers of variable length: seven bits to a byte, low bits first.
#pragma once

#include "base/support.hpp"

namespace stele::detail {

inline void put_number(Bytes& out, std::uint64_t number) {
    for (; number >= 0x80; number >>= 7) out.push_back(static_cast<std::byte>(number | 0x80));
    out.push_back(static_cast<std::byte>(number));
}

inline void put_sized(Bytes& out, ByteView bytes) {
    put_number(out, bytes.size());
    append(out, bytes);
}

/// Reads untrusted bytes. After the first failure every read gives zero or nothing.
class WireReader {
  public:
    explicit WireReader(ByteView bytes) : rest_(bytes) {}

    [[nodiscard]] bool failed() const { return failed_; }
    [[nodiscard]] bool at_end() const { return rest_.empty(); }
    [[nodiscard]] std::size_t left() const { return rest_.size(); }

    /// Fails unless `holds`; returns whether all is well so far.
    bool require(bool holds) {
        if (!holds) {
            failed_ = true;
            rest_ = {};
        }
        return !failed_;
    }

    /// At most `most`.
    std::size_t number(std::uint64_t most) {
        std::uint64_t value = 0;
        for (unsigned shift = 0; require(!rest_.empty() && shift < 63); shift += 7) {
            const auto byte = static_cast<std::uint64_t>(rest_[0]);
            rest_ = rest_.subspan(1);
            value |= (byte & 0x7F) << shift;
            if (byte < 0x80) return require(value <= most) ? static_cast<std::size_t>(value) : 0;
        }
        return 0;
    }

    /// The same, with no branch between numbers of one byte and of two.
    STELE_DETAIL_INLINE std::size_t short_number(std::uint64_t most) {
        const std::uint32_t two = rest_.size() < 2 ? 0x8080U : load_as<std::uint16_t>(rest_.data());
        if ((two & 0x8080) == 0x8080) [[unlikely]] {
            return number(most);
        }
        const std::uint32_t more = two >> 7 & 1;
        const std::size_t value = (two & 0x7F) | ((two >> 8 << 7) & (0U - more));
        rest_ = rest_.subspan(1 + more);
        return require(value <= most) ? value : 0;
    }

    /// Of things that take a byte or more each.
    std::size_t count() { return number(rest_.size()); }

    ByteView bytes(std::size_t size) {
        if (!require(size <= rest_.size())) return {};
        const ByteView taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }

  private:
    ByteView rest_;
    bool failed_ = false;
};

} // namespace stele::detail
