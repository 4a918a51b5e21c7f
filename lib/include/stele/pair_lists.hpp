/// @file
/// The ranges that list one entity's targets, payloads or sources.
#pragma once

#include <stele/detail/pair_storage.hpp>

#include <iterator>
#include <span>
#include <utility>

namespace stele {

namespace detail {

class LiveRelation;

/// A source's list as it was last seen.
struct WatchedTargets {
    const LiveRelation* relation = nullptr;
    const TargetArrays* lists = nullptr;
    std::uint64_t changes_seen = 0;
    Entity source;
    PairList list;

    [[nodiscard]] bool may_have_changed() const {
        return lists != nullptr && lists->changes() != changes_seen;
    }
    /// Returns the list as it is now. Throws `UsageError` if it has changed, other than by losing
    /// the pair with `current`, which may be null.
    [[nodiscard]] WatchedTargets refreshed(Entity current) const;
};

} // namespace detail

/// A span of one source's targets or payloads, whose iterators and indexing detect changes to the
/// list. Use it through the aliases `Targets` and `Payloads`.
///
/// A forward loop over the span may remove the current pair, and may change any other list. After
/// any other change to its own list, the loop's next step throws `UsageError`.
template <class T, bool OfPayloads> class PairSpan : public std::span<T> {
  public:
    /// A random-access iterator that stays valid when the loop removes the current pair.
    class Iterator {
      public:
        using iterator_category = std::random_access_iterator_tag;
        using value_type = std::remove_const_t<T>;
        using difference_type = std::ptrdiff_t;
        using pointer = T*;
        /// A target is returned by value, so that it does not change when the loop removes its
        /// pair.
        using reference = std::conditional_t<OfPayloads, T&, T>;

        Iterator() = default;
        // NOLINTBEGIN(readability-const-return-type): so that `auto&` binds to it
        reference operator*() const { return *operator->(); }
        reference operator[](difference_type steps) const { return *(*this + steps); }
        // NOLINTEND(readability-const-return-type)
        T* operator->() const {
            if constexpr (!OfPayloads) {
                // A change to another list may have moved this one's targets.
                if (watched_.may_have_changed()) return &current_;
            }
            return items_of(watched_.list) + position_;
        }

        Iterator& operator+=(difference_type steps) {
            if (watched_.may_have_changed()) [[unlikely]] {
                const std::uint32_t old_size = watched_.list.size;
                watched_ = watched_.refreshed(may_remove_ ? current_ : Entity());
                // A pair that is still to come has filled the gap, in an ordered list or not.
                if (watched_.list.size != old_size && steps > 0) --position_;
            }
            index_ += steps;
            move_to(position_ + steps);
            return *this;
        }
        Iterator& operator-=(difference_type steps) { return *this += -steps; }
        Iterator& operator++() { return *this += 1; }
        Iterator& operator--() { return *this -= 1; }
        Iterator operator++(int) { return std::exchange(*this, *this + 1); }
        Iterator operator--(int) { return std::exchange(*this, *this - 1); }
        friend Iterator operator+(Iterator from, difference_type steps) { return from += steps; }
        friend Iterator operator+(difference_type steps, Iterator from) { return from += steps; }
        friend Iterator operator-(Iterator from, difference_type steps) { return from -= steps; }
        friend difference_type operator-(const Iterator& a, const Iterator& b) {
            return a.index_ - b.index_;
        }
        friend bool operator==(const Iterator& a, const Iterator& b) {
            return a.index_ == b.index_;
        }
        friend auto operator<=>(const Iterator& a, const Iterator& b) {
            return a.index_ <=> b.index_;
        }

      private:
        friend class PairSpan;
        Iterator(const detail::WatchedTargets& watched, std::size_t index, bool may_remove)
            : watched_(watched), index_(static_cast<difference_type>(index)),
              may_remove_(may_remove) {
            move_to(index_);
        }
        void move_to(difference_type position) {
            position_ = position;
            const bool inside = static_cast<std::size_t>(position) < watched_.list.size &&
                                !watched_.may_have_changed();
            current_ = inside ? watched_.list.targets[position] : Entity();
        }

        detail::WatchedTargets watched_;
        /// The position in the list as it was at the start, and in the list as it is now.
        difference_type index_ = 0;
        difference_type position_ = 0;
        Entity current_;
        /// False in a subspan that ends before the list does, because a pair from outside the
        /// subspan could fill the gap.
        bool may_remove_ = false;
    };
    using iterator = Iterator;
    using reverse_iterator = std::reverse_iterator<Iterator>;

    PairSpan() = default;
    /// @cond
    explicit PairSpan(const detail::WatchedTargets& watched)
        : PairSpan(watched, 0, watched.list.size) {}
    /// @endcond

    [[nodiscard]] Iterator begin() const {
        return {watched_.may_have_changed() ? watched_.refreshed({}) : watched_, offset_,
                offset_ + this->size() == watched_.list.size};
    }
    [[nodiscard]] Iterator end() const { return {watched_, offset_ + this->size(), false}; }
    [[nodiscard]] reverse_iterator rbegin() const { return reverse_iterator(end()); }
    [[nodiscard]] reverse_iterator rend() const { return reverse_iterator(begin()); }
    T& operator[](std::size_t position) const {
        return items_of(begin().watched_.list)[offset_ + position];
    }
    [[nodiscard]] T& front() const { return (*this)[0]; }
    [[nodiscard]] T& back() const { return (*this)[this->size() - 1]; }

    [[nodiscard]] PairSpan subspan(std::size_t offset,
                                   std::size_t count = std::dynamic_extent) const {
        return {watched_, offset_ + offset,
                count == std::dynamic_extent ? this->size() - offset : count};
    }
    [[nodiscard]] PairSpan first(std::size_t count) const { return subspan(0, count); }
    [[nodiscard]] PairSpan last(std::size_t count) const { return subspan(this->size() - count); }

  private:
    PairSpan(const detail::WatchedTargets& watched, std::size_t offset, std::size_t count)
        : std::span<T>(items_of(watched.list) + offset, count), watched_(watched), offset_(offset) {
    }

    static T* items_of(const detail::PairList& list) {
        if constexpr (OfPayloads) {
            return reinterpret_cast<T*>(list.payloads);
        } else {
            return list.targets;
        }
    }

    detail::WatchedTargets watched_;
    std::size_t offset_ = 0;
};

/// The targets of one source, as `RelationView::targets` returns them.
using Targets = PairSpan<const Entity, false>;
/// The payloads of one source's pairs, in the same order as its `Targets`.
template <class R> using Payloads = PairSpan<R, true>;

/// The sources of one target, in order, as `RelationView::sources` returns them.
///
/// A loop over the range may remove the current pair, and may change any other list. After any
/// other change to its own list, the loop's next step throws `UsageError`.
class Sources {
  public:
    /// A forward iterator that stays valid when the loop removes the current pair.
    class Iterator {
      public:
        using iterator_category = std::forward_iterator_tag;
        using value_type = Entity;
        using difference_type = std::ptrdiff_t;
        using pointer = const Entity*;
        using reference = Entity;

        Iterator() = default;
        Entity operator*() const { return source_; }
        Iterator& operator++();
        Iterator operator++(int) {
            const Iterator before = *this;
            ++*this;
            return before;
        }
        friend bool operator==(const Iterator& a, const Iterator& b) {
            return a.source_ == b.source_;
        }

      private:
        friend class Sources;
        void step_to_next();
        /// Throws `UsageError` if the list has changed, other than by losing `source_`.
        void refresh();

        const detail::LiveRelation* relation_ = nullptr;
        Entity target_;
        Entity source_;
        // What was seen at the last step.
        Entity next_;
        detail::SourceList list_;
        std::uint32_t reorderings_ = 0;
        std::uint64_t changes_seen_ = 0;
        /// The slot of the source before `source_`, or 0.
        std::uint32_t previous_ = 0;
    };

    [[nodiscard]] Iterator begin() const;
    [[nodiscard]] Iterator end() const { return {}; }
    [[nodiscard]] std::size_t size() const {
        return view_.by_source->changes() == first_changes_ ? first_size_
                                                            : view_.sources(target_).size;
    }
    [[nodiscard]] bool empty() const { return size() == 0; }
    /// Returns the first source, or null if there is none.
    [[nodiscard]] Entity front() const { return *begin(); }
    /// Returns the last source, or null if there is none.
    [[nodiscard]] Entity back() const;
    /// Returns the source at `position`, or null if that is past the end. It walks the list, so it
    /// takes linear time.
    ///
    /// If the list has shrunk since this range was made, any position except 0 throws `UsageError`,
    /// because a loop by index would skip sources.
    Entity operator[](std::size_t position) const;

  private:
    friend class RelationView;
    Sources(const detail::LiveRelation* relation, detail::PairView view, Entity target)
        : relation_(relation), view_(view), target_(target), first_size_(view.sources(target).size),
          first_changes_(view.by_source->changes()) {}
    const detail::LiveRelation* relation_;
    detail::PairView view_;
    Entity target_;
    // As they were when this range was made.
    std::size_t first_size_;
    std::uint64_t first_changes_;
};

} // namespace stele

/// @cond
template <class T, bool OfPayloads>
inline constexpr bool std::ranges::enable_borrowed_range<stele::PairSpan<T, OfPayloads>> = true;
/// @endcond
