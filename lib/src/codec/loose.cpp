#include "codec/loose.hpp"

#include "snapshot/hash.hpp"

namespace stele::detail {
namespace {

std::vector<LooseLeaf> thawed(const Range* range) {
    std::vector<LooseLeaf> leaves;
    if (range == nullptr) return leaves;
    for (const Leaf& leaf : range->leaves) {
        LooseLeaf& loose = leaves.emplace_back(LooseLeaf{leaf.page});
        for (const Column& large : leaf.large) {
            loose.large.push_back(std::make_shared<const LooseColumn>(LooseColumn{large}));
        }
    }
    return leaves;
}

const RangeRef& frozen_range(LooseRange& range) {
    if (range.frozen != nullptr) return range.frozen;
    std::vector<Leaf> leaves;
    for (const LooseLeaf& loose : range.leaves) {
        if (!loose.hashed) const_cast<Page&>(*loose.page).hash = hash_bytes(loose.page->bytes());
        Leaf& leaf = leaves.emplace_back(Leaf{loose.page, {}});
        for (const LooseColumnRef& large : loose.large) leaf.large.push_back(large->freeze());
    }
    return range.frozen = make_range(std::move(leaves));
}

} // namespace

std::pair<std::vector<LooseLeaf>, LooseRange*> LooseColumn::take(std::uint32_t index) {
    std::shared_ptr<LooseRange>& range = changed[index];
    if (range.use_count() == 1) return {std::exchange(range->leaves, {}), range.get()};
    std::vector<LooseLeaf> old = range ? range->leaves : thawed(base.range(index).get());
    range = std::make_shared<LooseRange>();
    return {std::move(old), range.get()};
}

const Column& LooseColumn::freeze() const {
    if (frozen) return *frozen;
    std::vector<Column::Update> updates;
    updates.reserve(changed.size());
    for (const auto& [index, range] : changed) updates.push_back({index, frozen_range(*range)});
    return frozen.emplace(base.with(updates));
}

void LooseSection::thaw() {
    for (std::size_t i = columns.size(); i < shape->columns.size(); ++i) {
        columns.push_back({unchanged == nullptr ? Column() : unchanged->columns[i]});
    }
    unchanged = nullptr;
}

LooseColumnRef LooseSection::find_large(std::size_t column, std::uint32_t range, std::size_t page,
                                        std::size_t nth) const {
    const auto holds = [&](const auto& leaves) {
        return page < leaves.size() && nth < leaves[page].large.size();
    };
    if (unchanged == nullptr) {
        const auto& changed = columns[column].changed;
        if (const auto loose = changed.find(range); loose != changed.end()) {
            return holds(loose->second->leaves) ? loose->second->leaves[page].large[nth] : nullptr;
        }
    }
    const RangeRef& found =
        (unchanged == nullptr ? columns[column].base : unchanged->columns[column]).range(range);
    if (found == nullptr || !holds(found->leaves)) return nullptr;
    return std::make_shared<const LooseColumn>(LooseColumn{found->leaves[page].large[nth]});
}

SectionRef LooseSection::freeze() const {
    if (unchanged != nullptr) return unchanged;
    std::vector<Column> frozen;
    frozen.reserve(columns.size());
    for (const LooseColumn& column : columns) frozen.push_back(column.freeze());
    return make_section(shape, std::move(frozen));
}

} // namespace stele::detail
