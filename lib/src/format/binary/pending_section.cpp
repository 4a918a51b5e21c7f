#include "format/binary/pending_section.hpp"

#include "snapshot/pages/hash.hpp"

namespace stele::detail {
namespace {

std::vector<PendingLeaf> pending_leaves(const Range* range) {
    std::vector<PendingLeaf> leaves;
    if (range == nullptr) return leaves;
    for (const Leaf& leaf : range->leaves) {
        PendingLeaf& pending = leaves.emplace_back(PendingLeaf{leaf.page});
        for (const Column& large : leaf.large) {
            pending.large.push_back(std::make_shared<const PendingColumn>(PendingColumn{large}));
        }
    }
    return leaves;
}

const RangeRef& build_range(PendingRange& range) {
    if (range.built != nullptr) return range.built;
    std::vector<Leaf> leaves;
    for (const PendingLeaf& pending : range.leaves) {
        if (!pending.hashed) {
            const_cast<Page&>(*pending.page).hash = hash_bytes(pending.page->bytes());
        }
        Leaf& leaf = leaves.emplace_back(Leaf{pending.page, {}});
        for (const PendingColumnRef& large : pending.large) leaf.large.push_back(large->build());
    }
    return range.built = make_range(std::move(leaves));
}

} // namespace

std::pair<std::vector<PendingLeaf>, PendingRange*> PendingColumn::take(std::uint32_t index) {
    std::shared_ptr<PendingRange>& range = changed[index];
    if (range.use_count() == 1) return {std::exchange(range->leaves, {}), range.get()};
    std::vector<PendingLeaf> old = range ? range->leaves : pending_leaves(base.range(index).get());
    range = std::make_shared<PendingRange>();
    return {std::move(old), range.get()};
}

const Column& PendingColumn::build() const {
    if (built) return *built;
    std::vector<Column::Update> updates;
    updates.reserve(changed.size());
    for (const auto& [index, range] : changed) updates.push_back({index, build_range(*range)});
    return built.emplace(base.with(updates));
}

void PendingSection::start_editing() {
    for (std::size_t i = columns.size(); i < shape->columns.size(); ++i) {
        columns.push_back({column_of(unchanged.get(), i)});
    }
    unchanged = nullptr;
}

PendingColumnRef PendingSection::find_large(std::size_t column, std::uint32_t range,
                                            std::size_t page, std::size_t nth) const {
    const auto holds = [&](const auto& leaves) {
        return page < leaves.size() && nth < leaves[page].large.size();
    };
    if (unchanged == nullptr) {
        const auto& changed = columns[column].changed;
        if (const auto pending = changed.find(range); pending != changed.end()) {
            return holds(pending->second->leaves) ? pending->second->leaves[page].large[nth]
                                                  : nullptr;
        }
    }
    const RangeRef& found =
        (unchanged == nullptr ? columns[column].base : unchanged->columns[column]).range(range);
    if (found == nullptr || !holds(found->leaves)) return nullptr;
    return std::make_shared<const PendingColumn>(PendingColumn{found->leaves[page].large[nth]});
}

SectionRef PendingSection::build() const {
    if (unchanged != nullptr) return unchanged;
    std::vector<Column> built;
    built.reserve(columns.size());
    for (const PendingColumn& column : columns) built.push_back(column.build());
    return make_section(shape, std::move(built));
}

} // namespace stele::detail
