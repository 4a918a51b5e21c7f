// The entities that have each key, and the key of each entity.
//
// Open addressing, at most half full. A bucket holds a short key itself, and the lowest entity that
// has it, so that finding one reads one place in memory. Nothing observable goes by the order of
// the buckets.
//
// The entities of a key that has several are in a group. A small group is sorted. A large one is a
// binary heap, in which each entity's record holds its place.
#pragma once

#include "base/support.hpp"

#include <stele/detail/slot_array.hpp>

#include <array>

namespace stele::detail {

class KeyTable {
  public:
    static constexpr std::size_t small_group = 16;
    using Few = std::array<Entity, small_group>;

    struct Bucket {
        /// Null if the bucket is empty.
        Entity first;
        std::uint32_t count = 0;
        /// 0 unless `count` is above 1. That group is always empty.
        std::uint32_t group = 0;
    };

    /// `width` is the size of every key, or 0 if they differ.
    explicit KeyTable(std::size_t width);

    /// That of the key, or an empty one.
    [[nodiscard]] STELE_DETAIL_INLINE const Bucket& find(ByteView key) const {
        if (width_ == 16) return probe<2>(load_as<Words<2>>(key.data()).data());
        if (width_ == 8) return probe<1>(load_as<Words<1>>(key.data()).data());
        if (width_ == 4) return probe<1>(Words<1>{load_as<std::uint32_t>(key.data())}.data());
        return find_any(key);
    }
    /// The entities of a bucket whose group is small, ascending. For any other bucket they mean
    /// nothing.
    [[nodiscard]] const Few& few(const Bucket& bucket) const { return groups_[bucket.group].few; }
    /// Those of a large group, ascending. It may sort them, so one thread at a time can call it.
    [[nodiscard]] std::span<const Entity> many(const Bucket& bucket);
    /// The one that the table has for a slot, or null.
    [[nodiscard]] Entity tenant(std::uint32_t slot) const {
        const std::byte* record = records_.find(slot);
        return record == nullptr ? Entity() : reinterpret_cast<const Record*>(record)->entity;
    }
    [[nodiscard]] bool holds(Entity entity, ByteView key) const;
    /// All that share their key with a lower one, ascending.
    [[nodiscard]] std::vector<Entity> duplicates() const;

    /// Its slot must have no tenant.
    void insert(Entity entity, ByteView key);
    void erase(std::uint32_t slot);

  private:
    /// A bucket and a record are each followed by the words of a key: its bytes, filled up with
    /// zeros, or else its hash and its place in `long_keys_`.
    template <std::size_t Count> using Words = std::array<std::uint64_t, Count>;
    static constexpr std::size_t max_words = 4;
    static constexpr std::size_t head_words = 2;

    struct Record {
        Entity entity;
        /// In its group, if that is large.
        std::uint64_t place = 0;
    };
    struct Group {
        Few few;
        std::vector<Entity> heap;
        bool sorted = true;
    };

    template <class Head> static auto* words_of(Head& head) {
        using Word = std::conditional_t<std::is_const_v<Head>, const std::uint64_t, std::uint64_t>;
        return reinterpret_cast<Word*>(&head + 1);
    }
    [[nodiscard]] const Bucket& bucket(std::size_t at, std::size_t words) const {
        return reinterpret_cast<const Bucket&>(buckets_[at * (head_words + words)]);
    }
    [[nodiscard]] STELE_DETAIL_INLINE std::size_t home(const std::uint64_t* key,
                                                       std::size_t words) const {
        std::uint64_t hash = seed_;
        for (std::size_t i = 0; i < words; ++i) {
            hash = (hash ^ key[i]) * 0x9E37'79B9'7F4A'7C15;
            hash ^= hash >> 32;
        }
        return static_cast<std::size_t>((hash * 0xD6E8'FEB8'6659'FD93) >> shift_);
    }
    /// That of a key as a bucket holds it.
    [[nodiscard]] std::size_t home(const std::uint64_t* key) const {
        return home(key, width_ == 0 ? 1 : words_);
    }
    template <std::size_t Count>
    [[nodiscard]] STELE_DETAIL_INLINE const Bucket& probe(const std::uint64_t* key) const {
        for (std::size_t at = home(key, Count);; at = (at + 1) & mask_) {
            const Bucket& found = bucket(at, Count);
            if (std::memcmp(words_of(found), key, Count * 8) == 0 || !found.first) return found;
        }
    }

    [[nodiscard]] const Bucket& find_any(ByteView key) const;
    /// Where a key, as a bucket holds it, is or would go.
    [[nodiscard]] std::size_t place_of(const std::uint64_t* key) const;
    Bucket& bucket(std::size_t at) { return const_cast<Bucket&>(bucket(at, words_)); }
    Record& record(std::uint32_t slot) { return *reinterpret_cast<Record*>(records_.make(slot)); }
    [[nodiscard]] Words<max_words> short_key(ByteView key) const;
    void resize(std::size_t bucket_count);
    void remove_bucket(std::size_t at);

    /// `count` is the size of the group so far.
    void join(Group& group, std::size_t count, Entity entity);
    /// The same. Returns the lowest that is left.
    Entity leave(Group& group, std::size_t count, Entity entity);
    /// Puts the entity in a heap whose element at `hole` is free.
    void sift(Group& group, std::size_t hole, Entity entity);
    void record_places(const Group& group);

    /// 0 if keys are long.
    std::size_t width_;
    std::size_t words_;
    /// So that no file can be made whose keys all collide.
    std::uint64_t seed_;
    BigArray<std::uint64_t> buckets_;
    std::size_t mask_ = 0;
    int shift_ = 0;
    std::size_t used_ = 0;
    SlotRecords records_;
    // Those that are free keep their memory.
    std::vector<Group> groups_ = std::vector<Group>(1);
    std::vector<std::uint32_t> free_groups_;
    std::vector<std::string> long_keys_;
    std::vector<std::uint32_t> free_long_keys_;
};

} // namespace stele::detail
