#pragma once

#include <stele/detail/hints.hpp>

#include <cstdint>
#include <utility>
#include <vector>

namespace stele::detail {

class LiveTable;
struct LiveType;

/// For one table and a type, the table with that type added or taken away, once it has been asked
/// for. It uses open addressing, and is never more than half full.
class TableEdges {
  public:
    /// Null if it is not known.
    [[nodiscard]] STELE_DETAIL_INLINE LiveTable* find(const LiveType& type) const {
        return edges_[place_of(type)].to;
    }
    void add(const LiveType& type, LiveTable& to) {
        if (++count_ * 2 > edges_.size()) {
            mask_ = edges_.size() * 2 - 1;
            for (const Edge& edge : std::exchange(edges_, std::vector<Edge>(mask_ + 1))) {
                if (edge.type != nullptr) edges_[place_of(*edge.type)] = edge;
            }
        }
        edges_[place_of(type)] = {&type, &to};
    }
    void clear() {
        if (std::exchange(count_, 0) != 0) edges_.assign(edges_.size(), {});
    }

  private:
    struct Edge {
        const LiveType* type = nullptr;
        LiveTable* to = nullptr;
    };

    /// Where it is, or else where it would go.
    [[nodiscard]] STELE_DETAIL_INLINE std::size_t place_of(const LiveType& type) const {
        const auto address = reinterpret_cast<std::uintptr_t>(&type);
        auto at =
            static_cast<std::size_t>(std::uint64_t{address} * 0x9E37'79B9'7F4A'7C15 >> 32) & mask_;
        while (edges_[at].type != &type && edges_[at].type != nullptr) at = (at + 1) & mask_;
        return at;
    }

    std::size_t mask_ = 3;
    std::vector<Edge> edges_ = std::vector<Edge>(mask_ + 1);
    std::size_t count_ = 0;
};

} // namespace stele::detail
