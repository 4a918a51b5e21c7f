#include "transform/condition/scan.hpp"

#include <algorithm>
#include <numeric>

namespace stele::detail::conditions {
namespace {

/// A column of values, and the one whose rows start with their owners. For pairs they are the same.
struct Source {
    const Column* owners;
    const Column* values;
    const Type* row;
};

std::vector<Source> sources_for(const Plan& plan, const State& state) {
    const Declaration& type = *plan.type;
    std::vector<Source> sources;
    const auto add = [&](const Section& section, std::size_t column) {
        sources.push_back({section.columns.data(), &section.columns[column],
                           &section.shape->columns[column].row});
    };
    if (type.role == Role::relation) {
        if (const Section* pairs = state.find(type)) add(*pairs, 0);
        return sources;
    }
    for (const SectionRef& section : state.sections) {
        if (section->shape->has(type)) {
            add(*section, plan.test.passes ? section->shape->column_of(type) : 0);
        }
    }
    return sources;
}

/// The rows of a range that pass, ascending. Each value lies `head` bytes into its row.
void select_rows(const ValueTest& test, const Range& range, const Type& row, std::size_t head,
                 std::vector<std::size_t>& rows) {
    std::size_t first = 0;
    for (const Leaf& leaf : range.leaves) {
        const Page& page = *leaf.page;
        if (test.number) {
            test.number->select(page, head + test.offset, first, rows);
        } else {
            Cell cell{page.data.get(), tail_of(leaf)};
            for (std::size_t i = 0; i < page.rows; ++i, cell = next_field(row, cell)) {
                if (test.passes({cell.row + head, cell.tail})) rows.push_back(first + i);
            }
        }
        first += page.rows;
    }
}

void add_owners(const Plan& plan, const Source& source, Entities& found) {
    if (!plan.test.passes) {
        return each_head<Entity>(*source.owners, [&](Entity owner) { found.push_back(owner); });
    }
    const std::size_t head = plan.type->role == Role::relation ? sizeof(PairHead) : 0;
    std::vector<std::size_t> rows;
    source.values->each_range([&](std::uint32_t index, const Range& range) {
        rows.clear();
        select_rows(plan.test, range, *source.row, head, rows);
        const Range& owners = *source.owners->range(index);
        for (const std::size_t row : rows) {
            found.push_back(load_as<Entity>(flat_cell(owners, row).row));
        }
    });
}

/// By each byte in which they differ, from the least. Comparing them would take several times as
/// long as finding them did.
void radix_sort(Entities& entities) {
    std::uint64_t varying = 0;
    for (const Entity entity : entities) varying |= entity.bits() ^ entities[0].bits();
    Entities sorted(entities.size());
    for (unsigned shift = 0; shift < 64; shift += 8) {
        if ((varying >> shift & 0xFF) == 0) continue;
        const auto digit = [shift](Entity entity) { return entity.bits() >> shift & 0xFF; };
        std::array<std::size_t, 257> starts{};
        for (const Entity entity : entities) ++starts[digit(entity) + 1];
        std::partial_sum(starts.begin(), starts.end(), starts.begin());
        for (const Entity entity : entities) sorted[starts[digit(entity)]++] = entity;
        entities.swap(sorted);
    }
}

} // namespace

const Entities& scan(Plan& plan, const State& state) {
    const std::vector<Source> sources = sources_for(plan, state);
    std::vector<std::uint64_t> hashes;
    for (const Source& source : sources) {
        hashes.insert(hashes.end(), {source.owners->hash(), source.values->hash()});
    }
    if (hashes == plan.scanned) return plan.found;
    Entities found;
    for (const Source& source : sources) add_owners(plan, source, found);
    sort_distinct(found);
    plan.scanned = std::move(hashes);
    return plan.found = std::move(found);
}

bool resource_passes(const Plan& plan, const State& state) {
    const Leaf& leaf = state.find(*plan.type)->columns[0].range(0)->leaves[0];
    return plan.test.passes({leaf.page->data.get(), tail_of(leaf)});
}

void sort_distinct(Entities& entities) {
    if (!std::ranges::is_sorted(entities, {}, &Entity::bits)) radix_sort(entities);
    entities.erase(std::unique(entities.begin(), entities.end()), entities.end());
}

} // namespace stele::detail::conditions
