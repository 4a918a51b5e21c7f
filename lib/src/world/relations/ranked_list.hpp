// A list of small numbers in which any place is reached, filled or emptied in logarithmic time.
//
// It is a B-tree whose branches count the ids below each child. Nodes are split but never joined:
// once most of their room is unused, the tree is built again.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace stele::detail {

class RankedList {
  public:
    static constexpr std::uint32_t none = UINT32_MAX;

    /// Ids are distinct, and the list takes memory in proportion to the highest.
    explicit RankedList(std::span<const std::uint32_t> ids);

    /// The id with `rank` others before it; `none` past the end.
    [[nodiscard]] std::uint32_t at(std::size_t rank) const;
    [[nodiscard]] std::vector<std::uint32_t> ids() const;

    /// Before `next`, or at the end for `none`.
    void insert(std::uint32_t id, std::uint32_t next);
    void erase(std::uint32_t id);

  private:
    static constexpr std::uint32_t width = 64;

    struct Node {
        std::uint32_t parent = none;
        std::uint32_t count = 0;
        /// Ids in a leaf, and nodes in a branch.
        std::array<std::uint32_t, width> items{};
        /// Of a branch: how many ids lie below each item.
        std::array<std::uint32_t, width> weights{};

        [[nodiscard]] std::uint32_t place_of(std::uint32_t item) const;
    };

    [[nodiscard]] std::uint32_t weight_of(std::uint32_t node, unsigned height) const;
    /// Tells the items of a node that they are in it.
    void adopt(std::uint32_t node, unsigned height);
    /// Gives the upper half of a node's items to a new one.
    void split(std::uint32_t node, unsigned height);
    /// Tells the branches above a leaf that it has gained or lost an id.
    void reweigh(std::uint32_t leaf, bool gained);
    void collect(std::uint32_t node, unsigned height, std::vector<std::uint32_t>& ids) const;

    std::vector<Node> nodes_;
    /// By id.
    std::vector<std::uint32_t> leaves_;
    std::uint32_t root_ = 0;
    /// That of a leaf is 0.
    unsigned height_ = 0;
    std::size_t size_;
};

} // namespace stele::detail
