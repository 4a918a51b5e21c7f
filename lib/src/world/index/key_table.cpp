#include "world/index/key_table.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// The place of an element that is free, or else of a new one.
template <class T> std::uint32_t take_free(std::vector<T>& all, std::vector<std::uint32_t>& free) {
    if (free.empty()) {
        all.emplace_back();
        free.reserve(all.capacity());
        return static_cast<std::uint32_t>(all.size() - 1);
    }
    const std::uint32_t place = free.back();
    free.pop_back();
    return place;
}

std::uint64_t hash_long_key(ByteView key, std::uint64_t seed) {
    std::uint64_t hash = seed + key.size();
    const auto mix = [&](std::uint64_t word) {
        hash = (hash ^ word) * 0x9E37'79B9'7F4A'7C15;
        hash ^= hash >> 29;
    };
    for (; key.size() >= 8; key = key.subspan(8)) mix(load_as<std::uint64_t>(key.data()));
    std::uint64_t rest = 0;
    for (const std::byte each : key) rest = rest << 8 | std::to_integer<std::uint64_t>(each);
    mix(rest);
    return hash;
}

} // namespace

KeyTable::KeyTable(std::size_t width)
    : width_(width <= max_words * 8 ? width : 0), words_(width_ == 0 ? 2 : (width_ + 7) / 8),
      seed_(std::uint64_t{reinterpret_cast<std::uintptr_t>(this)} * 0xD6E8'FEB8'6659'FD93),
      records_((head_words + words_) * 8, 8) {
    static_assert(sizeof(Bucket) == head_words * 8 && sizeof(Record) == head_words * 8);
    resize(16);
}

KeyTable::Words<KeyTable::max_words> KeyTable::short_key(ByteView key) const {
    Words<max_words> words{};
    copy_small(words.data(), key.data(), width_);
    return words;
}

const KeyTable::Bucket& KeyTable::find_any(ByteView key) const {
    if (width_ != 0) return bucket(place_of(short_key(key).data()), words_);
    const std::uint64_t hash = hash_long_key(key, seed_);
    for (std::size_t at = home(&hash, 1);; at = (at + 1) & mask_) {
        const Bucket& found = bucket(at, words_);
        const std::uint64_t* words = words_of(found);
        if (!found.first) return found;
        if (words[0] == hash && long_keys_[static_cast<std::size_t>(words[1])] == text_of(key)) {
            return found;
        }
    }
}

std::size_t KeyTable::place_of(const std::uint64_t* key) const {
    for (std::size_t at = home(key);; at = (at + 1) & mask_) {
        const Bucket& found = bucket(at, words_);
        std::size_t same = 0;
        while (same < words_ && words_of(found)[same] == key[same]) ++same;
        if (same == words_ || !found.first) return at;
    }
}

bool KeyTable::holds(Entity entity, ByteView key) const {
    const auto* held = reinterpret_cast<const Record*>(records_.find(entity.index()));
    if (held == nullptr || held->entity != entity) return false;
    const std::uint64_t* words = words_of(*held);
    if (width_ == 0) return long_keys_[static_cast<std::size_t>(words[1])] == text_of(key);
    bool same = false;
    with_size(width_, [&](auto size) { same = std::memcmp(words, key.data(), size) == 0; });
    return same;
}

std::span<const Entity> KeyTable::many(const Bucket& bucket) {
    Group& group = groups_[bucket.group];
    if (!group.sorted) {
        // A sorted list is a heap too.
        std::ranges::sort(group.heap);
        record_places(group);
        group.sorted = true;
    }
    return group.heap;
}

std::vector<Entity> KeyTable::duplicates() const {
    std::vector<Entity> found;
    for (std::size_t at = 0; groups_.size() > free_groups_.size() + 1 && at <= mask_; ++at) {
        const Bucket& each = bucket(at, words_);
        const Group& group = groups_[each.group];
        const Entity* entities = each.count <= small_group ? group.few.data() : group.heap.data();
        if (each.count > 1) found.insert(found.end(), entities + 1, entities + each.count);
    }
    std::ranges::sort(found);
    return found;
}

void KeyTable::resize(std::size_t bucket_count) {
    const std::size_t stride = head_words + words_;
    const BigArray<std::uint64_t> old =
        std::exchange(buckets_, BigArray<std::uint64_t>(bucket_count * stride));
    mask_ = bucket_count - 1;
    shift_ = 64 - std::countr_zero(bucket_count);
    for (std::size_t at = 0; at < old.size(); at += stride) {
        if (!reinterpret_cast<const Bucket&>(old[at]).first) continue;
        std::memcpy(&buckets_[place_of(&old[at + head_words]) * stride], &old[at], stride * 8);
    }
}

void KeyTable::insert(Entity entity, ByteView key) {
    if (used_ * 2 > mask_) resize((mask_ + 1) * 2);
    Record& held = record(entity.index());
    auto& found = const_cast<Bucket&>(find(key));
    if (found.first) {
        if (found.count == 1) {
            found.group = take_free(groups_, free_groups_);
            groups_[found.group].few[0] = found.first;
        }
        join(groups_[found.group], found.count, entity);
        found.first = std::min(found.first, entity);
    } else {
        Words<max_words> words = short_key(key);
        if (width_ == 0) {
            const std::uint32_t place = take_free(long_keys_, free_long_keys_);
            long_keys_[place] = text_of(key);
            words = {hash_long_key(key, seed_), place};
        }
        std::copy_n(words.begin(), words_, words_of(found));
        found.first = entity;
        ++used_;
    }
    ++found.count;
    held.entity = entity;
    std::copy_n(words_of(found), words_, words_of(held));
}

void KeyTable::erase(std::uint32_t slot) {
    if (!tenant(slot)) return;
    Record& held = record(slot);
    const std::size_t at = place_of(words_of(held));
    Bucket& found = bucket(at);
    const Entity entity = std::exchange(held.entity, {});
    if (found.count == 1) return remove_bucket(at);
    found.first = leave(groups_[found.group], found.count, entity);
    if (--found.count == 1) free_groups_.push_back(std::exchange(found.group, 0));
}

void KeyTable::remove_bucket(std::size_t at) {
    if (width_ == 0) free_long_keys_.push_back(static_cast<std::uint32_t>(words_of(bucket(at))[1]));
    const std::size_t stride = head_words + words_;
    // Each later bucket that could not be found across the hole moves into it.
    for (std::size_t next = (at + 1) & mask_; bucket(next).first; next = (next + 1) & mask_) {
        if (((next - home(words_of(bucket(next)))) & mask_) < ((next - at) & mask_)) continue;
        std::memcpy(&buckets_[at * stride], &buckets_[next * stride], stride * 8);
        at = next;
    }
    std::memset(&buckets_[at * stride], 0, stride * 8);
    --used_;
}

void KeyTable::join(Group& group, std::size_t count, Entity entity) {
    if (count < small_group) {
        for (; count != 0 && entity < group.few[count - 1]; --count) {
            group.few[count] = group.few[count - 1];
        }
        group.few[count] = entity;
        return;
    }
    if (count == small_group) {
        group.heap.assign(group.few.begin(), group.few.end());
        group.sorted = true;
        record_places(group);
    }
    group.sorted = group.sorted && group.heap.back() < entity;
    group.heap.push_back(entity);
    sift(group, count, entity);
}

Entity KeyTable::leave(Group& group, std::size_t count, Entity entity) {
    if (count <= small_group) {
        (void)std::ranges::remove(std::span(group.few).first(count), entity);
        return group.few[0];
    }
    const Entity last = group.heap.back();
    group.heap.pop_back();
    if (last != entity) {
        group.sorted = false;
        sift(group, static_cast<std::size_t>(record(entity.index()).place), last);
    }
    if (group.heap.size() == small_group) std::ranges::partial_sort_copy(group.heap, group.few);
    return group.heap[0];
}

void KeyTable::sift(Group& group, std::size_t hole, Entity entity) {
    std::vector<Entity>& heap = group.heap;
    const auto fill_hole = [&](Entity with) { record((heap[hole] = with).index()).place = hole; };
    for (; hole != 0 && entity < heap[(hole - 1) / 2]; hole = (hole - 1) / 2) {
        fill_hole(heap[(hole - 1) / 2]);
    }
    for (std::size_t child = 0; (child = hole * 2 + 1) < heap.size(); hole = child) {
        if (child + 1 < heap.size() && heap[child + 1] < heap[child]) ++child;
        if (entity < heap[child]) break;
        fill_hole(heap[child]);
    }
    fill_hole(entity);
}

void KeyTable::record_places(const Group& group) {
    for (std::size_t i = 0; i < group.heap.size(); ++i) {
        record(group.heap[i].index()).place = i;
    }
}

} // namespace stele::detail
