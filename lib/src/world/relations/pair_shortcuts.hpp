// The commonest changes to a pair, in few instructions.
//
// A change mostly waits for the target's memory, and the processor overlaps the waits of successive
// calls only if they are short. So these do what `LiveRelation` would, but only for a short list or
// an exclusive pair that nothing watches, whose records are in arrays and whose page is marked
// already. In any other case they change nothing. The world must not be locked.
#pragma once

#include "world/relations/live_relation.hpp"

namespace stele::detail {

enum class Shortcut : std::uint8_t {
    none,
    done,
    /// Nothing has changed yet. The source's row has to move, which may run the game's code, so the
    /// caller must call `add_first` or `remove_last` in an operation.
    moves_row,
};

class PairShortcuts {
  public:
    explicit PairShortcuts(LiveRelation& relation) : relation_(relation) {}

    STELE_DETAIL_INLINE Shortcut add(Entity source, Entity target, const void* payload) const {
        std::uint32_t* word = relation_.sources_.word_in_array(target.index());
        STELE_DETAIL_PREFETCH(word);
        if (word == nullptr || !serves(source) || !main().has_packed(target) ||
            source.index() == target.index() || relation_.bit_ != 0 || relation_.adds_slowly ||
            relation_.withdrawn) {
            return Shortcut::none;
        }
        if (lists().exclusive()) return replace(source, target, payload);
        auto* record = lists().records_.in_array<Block*>(source.index());
        if (record == nullptr) return Shortcut::none;
        Block* block = *record;
        if (block == nullptr) return Shortcut::moves_row;
        const std::size_t end = block->first + block->size;
        if (end == block->capacity || block->capacity > TargetLists::short_list ||
            place_of(*block, target) != end) {
            return Shortcut::none;
        }
        append(*block, *word, source.index(), target, payload);
        return Shortcut::done;
    }
    STELE_DETAIL_INLINE void add_first(Entity source, Entity target, const void* payload) const {
        toggle_marker(source);
        Block* block = lists().block(source.index()) = lists().make_first_block();
        append(*block, *relation_.sources_.word_in_array(target.index()), source.index(), target,
               payload);
    }

    STELE_DETAIL_INLINE Shortcut remove(Entity source, Entity target) const {
        std::uint32_t* word = relation_.sources_.word_in_array(target.index());
        STELE_DETAIL_PREFETCH(word);
        if (word == nullptr || lists().exclusive() || !serves(source)) return Shortcut::none;
        auto* record = lists().records_.in_array<Block*>(source.index());
        Block* block = record == nullptr ? nullptr : *record;
        if (block == nullptr || block->capacity > TargetLists::short_list) return Shortcut::none;
        const std::size_t last = block->first + block->size - 1;
        const std::size_t place = place_of(*block, target);
        if (place > last) return Shortcut::none;
        if (block->size == 1) return Shortcut::moves_row;

        const PairList all = lists().arrays(block);
        const Link link = all.links[place];
        if (place != last) {
            if (relation_.options().ordered) return Shortcut::none;
            all.targets[place] = all.targets[last];
            all.links[place] = all.links[last];
            const std::size_t size = lists().payload_size_;
            copy_small(all.payloads + place * size, all.payloads + last * size, size);
        }
        --block->size;
        lists().count_change(block);
        unlink(*word, source.index(), target, link);
        return Shortcut::done;
    }
    STELE_DETAIL_INLINE void remove_last(Entity source, Entity target) const {
        Block* block = std::exchange(lists().block(source.index()), nullptr);
        const Link link = lists().pairs_in(block).links[0];
        lists().count_change();
        lists().spare_for(block->capacity).give(block);
        unlink(*relation_.sources_.word_in_array(target.index()), source.index(), target, link);
        toggle_marker(source);
    }

  private:
    using Block = TargetLists::Block;

    [[nodiscard]] STELE_DETAIL_INLINE TargetLists& lists() const { return relation_.lists_; }
    [[nodiscard]] STELE_DETAIL_INLINE const Aspect& main() const {
        return static_cast<const Aspect&>(relation_.main_);
    }
    [[nodiscard]] STELE_DETAIL_INLINE bool serves(Entity source) const {
        const std::uint32_t slot = source.index();
        return main().has_packed(source) && LiveSourceEnds::fits_word(slot) &&
               relation_.pages_.dirty(slot / page_rows) && !relation_.pages_.marks_pairs(slot) &&
               !relation_.watched();
    }
    /// In the block's memory; the list's end if it is not there.
    STELE_DETAIL_INLINE static std::size_t place_of(const Block& block, Entity target) {
        const auto* targets = reinterpret_cast<const Entity*>(&block + 1);
        std::size_t place = block.first;
        const std::size_t end = block.first + block.size;
        while (place != end && !TargetLists::same(targets[place], target)) ++place;
        return place;
    }

    STELE_DETAIL_INLINE Shortcut replace(Entity source, Entity target, const void* payload) const {
        auto* only = lists().records_.in_array<TargetLists::OnlyPair, false>(source.index());
        if (only == nullptr || !only->target || TargetLists::same(only->target, target)) {
            return Shortcut::none;
        }
        lists().count_change();
        if (const std::size_t size = lists().payload_size_; size != 0) {
            copy_small(TargetLists::payload_pointer(*only), payload, size);
        }
        relation_.relink(source.index(), std::exchange(only->target, target), target, only->link);
        return Shortcut::done;
    }
    STELE_DETAIL_INLINE void append(Block& block, std::uint32_t& word, std::uint32_t source,
                                    Entity target, const void* payload) const {
        const PairList all = lists().arrays(&block);
        const std::size_t place = block.first + block.size++;
        lists().count_change(&block);
        ++relation_.size_;
        all.targets[place] = target;
        all.links[place] = {};
        const std::size_t size = lists().payload_size_;
        copy_small(all.payloads + place * size, payload, size);
        if (word != 0) return relation_.link_last(source, target, all.links[place]);
        word = source;
    }
    STELE_DETAIL_INLINE void unlink(std::uint32_t& word, std::uint32_t source, Entity target,
                                    Link link) const {
        --relation_.size_;
        if (std::bit_cast<std::uint64_t>(link) != 0) return relation_.unlink(source, target, link);
        word = 0;
    }
    STELE_DETAIL_INLINE void toggle_marker(Entity source) const {
        aspect_of(relation_).toggle(source, relation_.aspect->find(source), relation_);
    }

    LiveRelation& relation_;
};

} // namespace stele::detail
