#include "snapshot/pages/hash.hpp"
#include "snapshot/pages/state.hpp"

#include <array>

namespace stele {

using namespace detail;

namespace {

using TypeKeyed = std::map<std::pair<Role, std::string_view>, std::uint64_t>;

std::uint64_t hash_of_id(Entity id) { return hash_bytes(std::as_bytes(std::span(&id, 1))); }

/// A sum, so that the order of rows does not reach it.
std::uint64_t sum_of_values(const Column& column, const Type& type,
                            std::span<const std::uint64_t> ids) {
    std::uint64_t sum = 0;
    auto id = ids.begin();
    column.each_range([&](std::uint32_t, const Range& range) {
        for (const Cell cell : cells_of(&range, type)) {
            std::uint64_t hash = hash_bytes({cell.row, row_size(type)}, *id++);
            if (!is_flat(type)) {
                Tail end = cell.tail;
                skip(type, cell.row, end);
                hash = hash_bytes({cell.tail.heap, end.heap}, hash);
                for (const Column& large : std::span(cell.tail.large, end.large)) {
                    hash = hash_words(std::array{hash, large.hash()});
                }
            }
            sum += hash;
        }
    });
    return sum;
}

void add_table(const Section& table, TypeHashes& hashes, TypeKeyed& by_type) {
    std::vector<std::uint64_t> ids;
    std::uint64_t sum_of_ids = 0;
    for (const Entity id : heads_of<Entity>(table.columns[0])) {
        sum_of_ids += ids.emplace_back(hash_of_id(id));
    }
    if (table.shape->is_main_table()) hashes.entities += sum_of_ids;
    std::size_t column = 0;
    for (const DeclarationRef& type : table.shape->types) {
        if (type->role != Role::component) continue;
        const auto [sum, is_new] = by_type.try_emplace({type->role, type->name});
        if (is_new) sum->second = make_shape(SectionKind::table, {type})->hash;
        sum->second += type->type.is_tag()
                           ? sum_of_ids
                           : sum_of_values(table.columns[++column], type->type, ids);
    }
}

} // namespace

TypeHashes Snapshot::type_hashes() const {
    TypeHashes hashes;
    TypeKeyed by_type;
    for (const SectionRef& section : state_->sections) {
        const Shape& shape = *section->shape;
        if (shape.kind > SectionKind::table) {
            by_type[{shape.types[0]->role, shape.types[0]->name}] = section->hash();
            continue;
        }
        hashes.layout = hash_words(std::array{hashes.layout, section->columns[0].hash()});
        if (shape.kind == SectionKind::table) add_table(*section, hashes, by_type);
    }
    for (const auto& [key, hash] : by_type) {
        hashes.types.push_back({key.first, std::string(key.second), hash});
    }
    return hashes;
}

std::vector<TypeHashes::Entry> differing_types(const TypeHashes& a, const TypeHashes& b) {
    TypeKeyed unmatched;
    for (const TypeHashes::Entry& type : a.types) unmatched[{type.role, type.name}] = type.hash;
    for (const TypeHashes::Entry& type : b.types) {
        const auto [found, is_new] = unmatched.try_emplace({type.role, type.name}, type.hash);
        if (!is_new && found->second == type.hash) unmatched.erase(found);
    }
    std::vector<TypeHashes::Entry> differing;
    differing.reserve(unmatched.size());
    for (const auto& [key, hash] : unmatched) {
        differing.push_back({key.first, std::string(key.second), hash});
    }
    return differing;
}

} // namespace stele
