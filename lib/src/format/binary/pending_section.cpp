#include "format/binary/pending_section.hpp"

#include "snapshot/pages/hash.hpp"

namespace stele::detail {
namespace {

PendingColumnRef as_pending(PendingColumnRef large) { return large; }
PendingColumnRef as_pending(const Column& large) {
    return std::make_shared<const PendingColumn>(PendingColumn{large});
}

/// Calls `work` with the leaves of a range, pending or not, if it is there.
template <class Work>
void with_leaves(const PendingSection& section, std::size_t column, std::uint32_t range,
                 const Work& work) {
    if (section.unchanged == nullptr) {
        const auto& changed = section.columns[column].changed;
        if (const auto pending = changed.find(range); pending != changed.end()) {
            return work(pending->second->leaves);
        }
    }
    const Column& base = section.unchanged == nullptr ? section.columns[column].base
                                                      : section.unchanged->columns[column];
    if (const RangeRef& found = base.range(range)) work(found->leaves);
}

std::vector<PendingLeaf> pending_leaves(const Range* range) {
    std::vector<PendingLeaf> leaves;
    if (range == nullptr) return leaves;
    for (const Leaf& leaf : range->leaves) {
        PendingLeaf& pending = leaves.emplace_back(PendingLeaf{leaf.page});
        for (const Column& large : leaf.large) pending.large.push_back(as_pending(large));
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
    built.reset();
    std::shared_ptr<PendingRange>& range = changed[index];
    if (range.use_count() == 1) {
        range->built = nullptr;
        return {std::exchange(range->leaves, {}), range.get()};
    }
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

void PendingSection::each_page(std::size_t column, std::uint32_t range,
                               FunctionRef<void(const PageRef&)> visit) const {
    with_leaves(*this, column, range, [&](const auto& leaves) {
        for (const auto& leaf : leaves) visit(leaf.page);
    });
}

PendingColumnRef PendingSection::find_large(std::size_t column, std::uint32_t range,
                                            std::size_t page, std::size_t nth) const {
    PendingColumnRef found;
    with_leaves(*this, column, range, [&](const auto& leaves) {
        if (page < leaves.size() && nth < leaves[page].large.size()) {
            found = as_pending(leaves[page].large[nth]);
        }
    });
    return found;
}

SectionRef PendingSection::build() const {
    if (unchanged != nullptr) return unchanged;
    std::vector<Column> built;
    built.reserve(columns.size());
    for (const PendingColumn& column : columns) built.push_back(column.build());
    return make_section(shape, std::move(built));
}

} // namespace stele::detail
