// Look-ups in indexes.
#include <stele/index.hpp>

#include "world/core/core.hpp"

namespace stele {
namespace detail {
namespace {

/// For an index that has no contents.
void refuse_if_dropped(const LiveIndex& index) {
    if (index.owner.is_being_replaced()) return;
    misuse(
        cat("the index on ", index.name(),
            " has gone, or a reload has changed the type of its key; ask the world for it again"));
}

STELE_DETAIL_NOINLINE const KeyTable::Bucket& find_converted(const LiveIndex& index,
                                                             const void* key, KeyForm form) {
    if (!index.contents) {
        static constexpr KeyTable::Bucket nothing;
        refuse_if_dropped(index);
        return nothing;
    }
    const LiveIndex::Contents& contents = *index.contents;
    if (form == KeyForm::text) {
        return contents.table.find(bytes_of(*static_cast<const std::string_view*>(key)));
    }
    KeyBuffer buffer;
    if (form == KeyForm::object) return contents.table.find(contents.reader.of_key(key, buffer));
    const auto bytes = contents.reader.of_value(*static_cast<const Value*>(key), buffer);
    if (const Fault* fault = std::get_if<Fault>(&bytes)) {
        misuse(cat("the key of a look-up in ", fault->error(index.name()).message()));
    }
    return contents.table.find(std::get<ByteView>(bytes));
}

STELE_DETAIL_INLINE const KeyTable::Bucket& find_bucket(LiveIndex& index, const void* key,
                                                        KeyForm form) {
    index.owner.catch_up();
    if (form != KeyForm::object || !index.contents || !index.contents->reader.verbatim()) {
        return find_converted(index, key, form);
    }
    const LiveIndex::Contents& contents = *index.contents;
    return contents.table.find({static_cast<const std::byte*>(key), contents.reader.width()});
}

} // namespace

LiveIndex& find_index(WorldData& world, const TypeData& type, std::string_view path) {
    return core_of(world).indexes.find(live(type), path);
}

Entity find_first(LiveIndex& index, const void* key, KeyForm form) {
    return find_bucket(index, key, form).first;
}

std::size_t count_with(LiveIndex& index, const void* key, KeyForm form) {
    return find_bucket(index, key, form).count;
}

std::vector<Entity> find_duplicates(LiveIndex& index) {
    index.owner.catch_up();
    if (index.contents) return index.owner.duplicates(index.contents->table);
    refuse_if_dropped(index);
    return {};
}

} // namespace detail

Found::Found(detail::LiveIndex& index, const void* key, detail::KeyForm form) {
    const detail::KeyTable::Bucket& bucket = find_bucket(index, key, form);
    size_ = bucket.count;
    if (size_ <= 1) {
        few_[0] = bucket.first;
        return;
    }
    if (size_ > few_.size()) {
        spare_lists_ = index.spare_lists;
        const std::scoped_lock lock(spare_lists_->mutex);
        if (spare_lists_->lists.empty()) {
            spare_lists_->lists.reserve(++spare_lists_->made);
        } else {
            many_ = std::move(spare_lists_->lists.back());
            spare_lists_->lists.pop_back();
        }
    }
    index.owner.with_entities(index.contents->table, bucket, [&](std::span<const Entity> all) {
        if (size_ > few_.size()) return many_.assign(all.begin(), all.end());
        for (std::size_t i = 0; i < size_; ++i) few_[i] = all[i];
    });
}

void Found::give_back() noexcept {
    const std::scoped_lock lock(spare_lists_->mutex);
    std::vector<std::vector<Entity>>& lists = spare_lists_->lists;
    // A copy of an answer brings a list that was never lent.
    if (lists.size() < spare_lists_->made) lists.push_back(std::move(many_));
}

} // namespace stele
