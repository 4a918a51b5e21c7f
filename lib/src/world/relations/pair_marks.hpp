// What changed in a relation's pairs since its last capture.
//
// As in any section by slot, a range of sources has one mark. A range with long lists also has a
// mark for each pair that was added, moved, written or handed out, or else one that stands for all.
// So a pair without a mark is as it was, and the pairs without one are in their old order. A pair
// that is removed needs none.
#pragma once

#include "world/storage/slot_pages.hpp"

#include <atomic>
#include <map>
#include <mutex>

namespace stele::detail {

class PairMarks : private SlotPages {
  public:
    /// A source's slot, and a target.
    using Key = std::pair<std::uint32_t, Entity>;
    using Marked = std::map<Key, Mark>;

    explicit PairMarks(ShapeRef shape) : SlotPages(std::move(shape)) {}

    using SlotPages::base;
    using SlotPages::dirty;
    using SlotPages::ranges_to_write;
    using SlotPages::row_type;

    /// Whether the slot's pairs may have marks of their own.
    [[nodiscard]] STELE_DETAIL_INLINE bool marks_pairs(std::uint32_t source) const {
        return source < marked_end_;
    }
    /// A null target stands for all of the source's.
    STELE_DETAIL_INLINE void touch(std::uint32_t source, Entity target) {
        SlotPages::touch(source);
        if (marks_pairs(source)) [[unlikely]] {
            mark(source, target, Mark::written);
        }
    }
    /// A reference to the payload is handed out, on any thread.
    STELE_DETAIL_INLINE void touch_referenced(std::uint32_t source, Entity target) {
        SlotPages::touch_referenced(source);
        if (marks_pairs(source)) [[unlikely]] {
            mark(source, target, Mark::referenced);
        }
    }

    /// Null if any pair of the range may have changed.
    [[nodiscard]] const Marked* marked_pairs(std::size_t range) const;

    SectionRef capture(const Saver& saver, bool indirect, std::size_t slot_end,
                       FunctionRef<RangeRef(std::size_t index, const RangeRef& previous)> make);
    /// The live data now equals `column`.
    void accept(const Column& column, Expired expired);

  private:
    struct RangeMarks {
        std::atomic<Mark> all = Mark::clean;
        Marked pairs;
        /// Beyond this many, noting pairs costs more than comparing the whole range.
        std::size_t most_pairs = 0;
        std::mutex mutex;
    };

    void mark(std::uint32_t source, Entity target, Mark how);
    /// Once the base has taken the place of `before`.
    void follow_base(const Column& before, Expired expired);

    /// By range; null for most.
    std::vector<std::unique_ptr<RangeMarks>> ranges_;
    /// The first slot after those ranges.
    std::size_t marked_end_ = 0;
};

} // namespace stele::detail
