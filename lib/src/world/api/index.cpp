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

/// A reload that changes a key's C++ type starts another index, which a `Value` can look in too.
STELE_DETAIL_INLINE LiveIndex& current(LiveIndex& index, KeyForm form) {
    if (form != KeyForm::value || index.contents) return index;
    LiveIndex* successor = index.owner.find(index.path);
    return successor == nullptr ? index : *successor;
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
    return find_bucket(current(index, form), key, form).first;
}

std::size_t count_with(LiveIndex& index, const void* key, KeyForm form) {
    return find_bucket(current(index, form), key, form).count;
}

std::vector<Entity> find_duplicates(LiveIndex& handle) {
    LiveIndex& index = current(handle, KeyForm::value);
    index.owner.catch_up();
    if (index.contents) return index.owner.duplicates(index.contents->table);
    refuse_if_dropped(index);
    return {};
}

} // namespace detail

Found Found::of(detail::LiveIndex& handle, const void* key, detail::KeyForm form) {
    detail::LiveIndex& index = detail::current(handle, form);
    static constexpr detail::KeyTable::Few none{};
    const detail::KeyTable::Bucket& bucket = detail::find_bucket(index, key, form);
    // To copy all of them takes less time than to branch on their number.
    Found found(bucket.count, index.contents ? index.contents->table.few(bucket) : none);
    found.few_[0] = bucket.first;
    if (found.size_ > found.few_.size()) {
        found.borrow(index.spare_lists);
        index.owner.copy_many(index.contents->table, bucket, found.many_);
    }
    return found;
}

void Found::borrow(const std::shared_ptr<detail::SpareLists>& from) {
    spare_lists_ = from;
    const std::scoped_lock lock(from->mutex);
    if (from->lists.empty()) return from->lists.reserve(++from->made);
    many_ = std::move(from->lists.back());
    from->lists.pop_back();
}

void Found::give_back() noexcept {
    const std::scoped_lock lock(spare_lists_->mutex);
    std::vector<std::vector<Entity>>& lists = spare_lists_->lists;
    // A copy of an answer brings a list that was never lent.
    if (lists.size() < spare_lists_->made) lists.push_back(std::move(many_));
}

} // namespace stele
