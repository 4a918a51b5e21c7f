#include "world/relations/ranked_list.hpp"

#include <algorithm>
#include <numeric>

namespace stele::detail {

std::uint32_t RankedList::Node::place_of(std::uint32_t item) const {
    return static_cast<std::uint32_t>(std::find(items.data(), items.data() + count, item) -
                                      items.data());
}

RankedList::RankedList(std::span<const std::uint32_t> ids)
    : leaves_(ids.empty() ? 0 : std::size_t{std::ranges::max(ids)} + 1), size_(ids.size()) {
    constexpr std::size_t filled = std::size_t{width} * 3 / 4;
    nodes_.reserve(ids.size() / (width / 2) + 1);
    std::vector<std::uint32_t> level;
    for (;; ++height_) {
        std::vector<std::uint32_t> made;
        while (!ids.empty() || made.empty()) {
            root_ = made.emplace_back(static_cast<std::uint32_t>(nodes_.size()));
            Node& node = nodes_.emplace_back();
            node.count = static_cast<std::uint32_t>(std::min(filled, ids.size()));
            std::copy_n(ids.begin(), node.count, node.items.begin());
            for (std::uint32_t i = 0; height_ != 0 && i < node.count; ++i) {
                node.weights[i] = weight_of(ids[i], height_ - 1);
            }
            adopt(root_, height_);
            ids = ids.subspan(node.count);
        }
        if (made.size() == 1) return;
        level = std::move(made);
        ids = level;
    }
}

std::uint32_t RankedList::weight_of(std::uint32_t node, unsigned height) const {
    const Node& own = nodes_[node];
    return height == 0 ? own.count
                       : std::accumulate(own.weights.data(), own.weights.data() + own.count, 0U);
}

void RankedList::adopt(std::uint32_t node, unsigned height) {
    for (const std::uint32_t item : std::span(nodes_[node].items).first(nodes_[node].count)) {
        (height == 0 ? leaves_[item] : nodes_[item].parent) = node;
    }
}

std::uint32_t RankedList::at(std::size_t rank) const {
    if (rank >= size_) return none;
    const Node* node = &nodes_[root_];
    for (unsigned height = height_; height != 0; --height) {
        std::size_t child = 0;
        while (rank >= node->weights[child]) rank -= node->weights[child++];
        node = &nodes_[node->items[child]];
    }
    return node->items[rank];
}

void RankedList::collect(std::uint32_t node, unsigned height,
                         std::vector<std::uint32_t>& ids) const {
    const auto items = std::span(nodes_[node].items).first(nodes_[node].count);
    if (height == 0) {
        ids.insert(ids.end(), items.begin(), items.end());
    } else {
        for (const std::uint32_t child : items) collect(child, height - 1, ids);
    }
}

std::vector<std::uint32_t> RankedList::ids() const {
    std::vector<std::uint32_t> all;
    all.reserve(size_);
    collect(root_, height_, all);
    return all;
}

void RankedList::split(std::uint32_t node, unsigned height) {
    if (node == root_) {
        root_ = nodes_[node].parent = static_cast<std::uint32_t>(nodes_.size());
        nodes_.push_back({.count = 1, .items = {node}, .weights = {weight_of(node, height)}});
        ++height_;
    } else if (nodes_[nodes_[node].parent].count == width) {
        split(nodes_[node].parent, height + 1);
    }
    const auto added = static_cast<std::uint32_t>(nodes_.size());
    Node& upper = nodes_.emplace_back();
    Node& lower = nodes_[node];
    upper.parent = lower.parent;
    upper.count = lower.count = width / 2;
    std::copy_n(&lower.items[width / 2], width / 2, upper.items.data());
    std::copy_n(&lower.weights[width / 2], width / 2, upper.weights.data());
    adopt(added, height);

    Node& parent = nodes_[lower.parent];
    const std::uint32_t place = parent.place_of(node) + 1;
    ++parent.count;
    std::shift_right(parent.items.data() + place, parent.items.data() + parent.count, 1);
    std::shift_right(parent.weights.data() + place, parent.weights.data() + parent.count, 1);
    parent.items[place] = added;
    parent.weights[place] = weight_of(added, height);
    parent.weights[place - 1] -= parent.weights[place];
}

void RankedList::reweigh(std::uint32_t leaf, bool gained) {
    gained ? ++size_ : --size_;
    for (std::uint32_t node = leaf; node != root_; node = nodes_[node].parent) {
        Node& parent = nodes_[nodes_[node].parent];
        std::uint32_t& weight = parent.weights[parent.place_of(node)];
        gained ? ++weight : --weight;
    }
}

void RankedList::insert(std::uint32_t id, std::uint32_t next) {
    const auto find_leaf = [&] {
        if (next != none) return leaves_[next];
        std::uint32_t last = root_;
        for (unsigned height = height_; height != 0; --height) {
            last = nodes_[last].items[nodes_[last].count - 1];
        }
        return last;
    };
    if (id >= leaves_.size()) leaves_.resize(std::size_t{id} + 1);
    if (nodes_[find_leaf()].count == width) split(find_leaf(), 0);
    leaves_[id] = find_leaf();
    Node& leaf = nodes_[leaves_[id]];
    const std::uint32_t place = leaf.place_of(next);
    ++leaf.count;
    std::shift_right(leaf.items.data() + place, leaf.items.data() + leaf.count, 1);
    leaf.items[place] = id;
    reweigh(leaves_[id], true);
}

void RankedList::erase(std::uint32_t id) {
    Node& leaf = nodes_[leaves_[id]];
    std::shift_left(leaf.items.data() + leaf.place_of(id), leaf.items.data() + leaf.count, 1);
    --leaf.count;
    reweigh(leaves_[id], false);
    if (nodes_.size() > size_ / (width / 8) + 16) *this = RankedList(ids());
}

} // namespace stele::detail
