#include "snapshot/pages/shifted_rows.hpp"
#include "snapshot/pages/state.hpp"

namespace stele::detail {
namespace {

std::uint64_t unshared_below(const Node* node, const Node* held);

std::uint64_t unshared_in_leaf(const Leaf& leaf, const Leaf* held) {
    std::uint64_t bytes = page_overhead + leaf.large.size() * sizeof(Column);
    if (held == nullptr || held->page != leaf.page) bytes += leaf.page->size;
    for (std::size_t i = 0; i < leaf.large.size(); ++i) {
        const bool paired = held != nullptr && i < held->large.size();
        bytes = add_weights(bytes, unshared_below(leaf.large[i].root().get(),
                                                  paired ? held->large[i].root().get() : nullptr));
    }
    return bytes;
}

std::uint64_t unshared_below(const Node* node, const Node* held) {
    if (node == nullptr || node == held) return 0;
    if (held == nullptr || held->height != node->height) return node->weight;
    std::uint64_t bytes = node->children.size() * sizeof(RangeRef);
    for (std::size_t i = 0; i < node->children.size(); ++i) {
        const Node* twin = i < held->children.size() ? held->children[i].get() : nullptr;
        bytes = add_weights(bytes, unshared_below(node->children[i].get(), twin));
    }
    for (std::size_t i = 0; i < node->leaves.size(); ++i) {
        const Leaf* twin = i < held->leaves.size() ? &held->leaves[i] : nullptr;
        bytes = add_weights(bytes, unshared_in_leaf(node->leaves[i], twin));
    }
    return bytes;
}

} // namespace

std::uint64_t unshared_bytes(const Snapshot& snapshot, const Snapshot& held) {
    const State& state = state_of(snapshot);
    std::uint64_t bytes = page_overhead + state.sections.size() * sizeof(SectionRef);
    each_section(state_of(held), state, [&](const Section* twin, const Section* section) {
        if (section == nullptr || section == twin) return;
        for (std::size_t i = 0; i < section->columns.size(); ++i) {
            const Column own = source_of(section->columns[i]).column;
            const Column other = source_of(column_of(twin, i)).column;
            bytes = add_weights(bytes, unshared_below(own.root().get(), other.root().get()));
        }
    });
    if (&snapshot.metadata() != &held.metadata()) {
        for (const auto& [key, value] : snapshot.metadata()) bytes += key.size() + value.size();
    }
    return bytes;
}

} // namespace stele::detail
