#include "snapshot/pages/column.hpp"

#include "snapshot/pages/hash.hpp"

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

constexpr unsigned fan_out_bits = 5;
constexpr std::size_t fan_out = std::size_t{1} << fan_out_bits;

const RangeRef no_range;

/// How many ranges a node of this height spans.
constexpr std::uint32_t span_of(unsigned height) { return 1U << (fan_out_bits * height); }

RangeRef make_branch(unsigned height, std::vector<RangeRef> children) {
    while (!children.empty() && children.back() == nullptr) children.pop_back();
    if (children.empty()) return nullptr;
    auto node = std::make_shared<Node>();
    std::array<std::uint64_t, fan_out> hashes{};
    for (std::size_t i = 0; i < children.size(); ++i) {
        if (children[i] == nullptr) continue;
        hashes[i] = children[i]->hash;
        node->rows += children[i]->rows;
        node->bytes += children[i]->bytes;
        node->weight = add_weights(node->weight, children[i]->weight);
    }
    node->hash = hash_words(std::span(hashes).first(children.size()), height);
    node->height = height;
    node->children = std::move(children);
    return node;
}

/// Child `i` of `node` seen at `height`: a lower root counts as the first child of its missing
/// parents.
const RangeRef& child(const RangeRef& node, unsigned height, std::size_t i) {
    if (node == nullptr) return no_range;
    if (node->height < height) return i == 0 ? node : no_range;
    return i < node->children.size() ? node->children[i] : no_range;
}

unsigned height_of(const RangeRef& node) { return node == nullptr ? 0 : node->height; }

RangeRef update(const RangeRef& node, unsigned height, std::uint32_t first,
                std::span<const Column::Update> updates) {
    if (updates.empty() && (node == nullptr || node->height == height)) return node;
    if (height == 0) return updates.back().range;
    std::vector<RangeRef> children;
    if (node != nullptr) {
        children = node->height == height ? node->children
                                          : std::vector{update(node, height - 1, first, {})};
    }
    const std::uint32_t span = span_of(height - 1);
    while (!updates.empty()) {
        const std::uint32_t i = (updates[0].index - first) / span;
        std::size_t count = 1;
        while (count < updates.size() && updates[count].index - first < (i + 1) * span) ++count;
        if (i >= children.size()) children.resize(i + 1);
        children[i] = update(children[i], height - 1, first + i * span, updates.first(count));
        updates = updates.subspan(count);
    }
    return make_branch(height, std::move(children));
}

void compare(const RangeRef& a, const RangeRef& b, unsigned height, std::uint32_t first,
             Column::VisitChange visit) {
    if (a == b || (a != nullptr && b != nullptr && a->hash == b->hash)) return;
    if (height == 0) return visit(first, a.get(), b.get());
    for (std::uint32_t i = 0; i < fan_out; ++i) {
        compare(child(a, height, i), child(b, height, i), height - 1,
                first + i * span_of(height - 1), visit);
    }
}

std::size_t first_change(const RangeRef& a, const RangeRef& b, unsigned height, std::size_t first,
                         std::size_t from) {
    const std::size_t end = first + span_of(height);
    if (end <= from || a == b || (a != nullptr && b != nullptr && a->hash == b->hash)) return end;
    for (std::size_t i = 0; height != 0 && i < fan_out; ++i) {
        const std::size_t next = first + span_of(height - 1);
        first = first_change(child(a, height, i), child(b, height, i), height - 1, first, from);
        if (first != next) break;
    }
    return first;
}

} // namespace

std::shared_ptr<Page> make_blank_page(std::size_t rows, std::size_t stride, std::size_t size) {
    auto page = std::make_shared<Page>();
    page->rows = static_cast<std::uint32_t>(rows);
    page->stride = static_cast<std::uint32_t>(stride);
    page->size = size;
    page->data.reset(new std::byte[size]); // NOLINT(modernize-make-unique): that would zero it
    return page;
}

PageRef make_page(std::size_t rows, std::size_t stride, std::size_t size,
                  FunctionRef<void(std::byte*)> fill) {
    std::shared_ptr<Page> page = make_blank_page(rows, stride, size);
    fill(page->data.get());
    page->hash = hash_bytes(page->bytes());
    return page;
}

PageRef borrow_page(ByteView rows, std::size_t stride) {
    return std::make_shared<Page>(Page{static_cast<std::uint32_t>(rows.size() / stride),
                                       static_cast<std::uint32_t>(stride),
                                       rows.size(),
                                       hash_bytes(rows),
                                       {const_cast<std::byte*>(rows.data()), {.borrowed = true}}});
}

RangeRef make_range(std::vector<Leaf> leaves) {
    if (leaves.empty()) return nullptr;
    auto range = std::make_shared<Range>();
    std::vector<std::uint64_t> words;
    words.reserve(leaves.size() * 4);
    for (const Leaf& leaf : leaves) {
        range->rows += leaf.page->rows;
        range->bytes += leaf.page->size;
        range->weight = add_weights(range->weight, leaf.page->size + page_overhead);
        words.insert(words.end(),
                     {leaf.page->hash, leaf.page->rows, leaf.page->stride, leaf.large.size()});
        for (const Column& large : leaf.large) {
            words.push_back(large.hash());
            range->weight = add_weights(range->weight, large.weight());
        }
    }
    range->hash = hash_words(words);
    range->leaves = std::move(leaves);
    return range;
}

std::vector<const Column*> large_values(const Range* range) {
    std::vector<const Column*> found;
    if (range == nullptr) return found;
    for (const Leaf& leaf : range->leaves) {
        for (const Column& large : leaf.large) found.push_back(&large);
    }
    return found;
}

const Node& Column::totals() const { return deferred() == nullptr ? *root_ : deferred()->totals(); }

std::uint64_t Column::hash() const { return empty() ? 0 : totals().hash; }
std::size_t Column::rows() const { return empty() ? 0 : root_->rows; }
std::size_t Column::bytes() const { return empty() ? 0 : totals().bytes; }

std::uint64_t Column::weight() const { return empty() ? 0 : totals().weight; }

std::uint32_t Column::range_end() const {
    if (empty()) return 0;
    std::uint32_t last = 0;
    for (const Node* node = root().get(); node->height != 0; node = node->children.back().get()) {
        last += static_cast<std::uint32_t>(node->children.size() - 1) * span_of(node->height - 1);
    }
    return last + 1;
}

const RangeRef& Column::range(std::size_t index) const {
    const RangeRef* node = &root();
    if (index >= span_of(height_of(*node))) return no_range;
    for (unsigned height = height_of(*node); height != 0; --height) {
        node = &child(*node, height, index / span_of(height - 1) % fan_out);
    }
    return *node;
}

Column Column::with(std::span<const Update> updates) const {
    if (updates.empty()) return *this;
    unsigned height = height_of(root());
    while (updates.back().index >= span_of(height)) ++height;
    RangeRef top = update(root(), height, 0, updates);
    while (top != nullptr && top->children.size() == 1) top = RangeRef(top->children[0]);
    return top != nullptr && top->hash == hash() ? *this : Column(std::move(top));
}

void Column::each_change(const Column& before, const Column& after, VisitChange visit) {
    compare(before.root(), after.root(),
            std::max(height_of(before.root()), height_of(after.root())), 0, visit);
}

std::size_t Column::next_change(const Column& a, const Column& b, std::size_t from) {
    return first_change(a.root(), b.root(), std::max(height_of(a.root()), height_of(b.root())), 0,
                        from);
}

void Column::each_range(VisitRange visit) const {
    each_change({}, *this, [&](std::uint32_t index, const Range*, const Range* range) {
        visit(index, *range);
    });
}

void Column::each_page(FunctionRef<void(const Page&)> visit) const {
    each_range([&](std::uint32_t, const Range& range) {
        for (const Leaf& leaf : range.leaves) {
            visit(*leaf.page);
            for (const Column& large : leaf.large) large.each_page(visit);
        }
    });
}

} // namespace stele::detail
