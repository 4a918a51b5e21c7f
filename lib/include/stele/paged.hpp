/// @file
/// A list that tracks its writes, for large values.
#pragma once

#include <stele/detail/large.hpp>
#include <stele/detail/page_marks.hpp>

#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace stele {

/// A replacement for `std::vector` in large values, such as a tile map. It tracks which elements
/// were written, so a snapshot examines only those. In files and in the hash, it is identical to a
/// `std::vector` with the same elements.
template <class T> class Paged {
    static_assert(!std::is_same_v<T, bool>,
                  "stele: use Paged<std::uint8_t> in place of Paged<bool>");

  public:
    using value_type = T;

    Paged() = default;
    explicit Paged(std::size_t size) : items_(size) {}
    Paged(std::size_t size, const T& value) : items_(size, value) {}
    Paged(std::initializer_list<T> items) : items_(items) {}
    explicit Paged(std::vector<T> items) : items_(std::move(items)) {}

    [[nodiscard]] std::size_t size() const { return items_.size(); }
    [[nodiscard]] bool empty() const { return items_.empty(); }
    [[nodiscard]] const T* data() const { return items_.data(); }
    [[nodiscard]] const T* begin() const { return data(); }
    [[nodiscard]] const T* end() const { return data() + size(); }
    const T& operator[](std::size_t index) const { return items_[index]; }

    /// Overwrites an element. This hands out no reference, so only the next snapshot has to examine
    /// the element's page.
    void set(std::size_t index, T value)
        requires(!detail::Large<T>)
    {
        detail::mark_written(marks_.of(index));
        items_[index] = std::move(value);
    }
    /// @cond
    template <class Given = T>
        requires detail::PassesLarge<T, Given>
    void set(std::size_t index, Given&& value) {
        detail::mark_written(marks_.of(index));
        items_[index] = std::forward<Given>(value);
    }
    /// @endcond
    /// Returns a writable reference to an element. The reference is valid as long as a reference to
    /// the enclosing component or resource would be, or until the list changes size or the world is
    /// restored. Until then, every snapshot compares the element's page.
    T& edit(std::size_t index) {
        detail::mark_referenced(marks_.of(index));
        return items_[index];
    }
    /// Like `edit(index)`, for `count` elements starting at `first`.
    std::span<T> edit(std::size_t first, std::size_t count) {
        for (std::size_t done = 0; done < count; done += detail::page_rows) {
            detail::mark_referenced(marks_.of(first + done));
        }
        if (count != 0) detail::mark_referenced(marks_.of(first + count - 1));
        return {items_.data() + first, count};
    }

    void push_back(T value)
        requires(!detail::Large<T>)
    {
        items_.push_back(std::move(value));
        marks_.resize(size() - 1, size());
    }
    /// @cond
    template <class Given = T>
        requires detail::PassesLarge<T, Given>
    void push_back(Given&& value) {
        items_.push_back(std::forward<Given>(value));
        marks_.resize(size() - 1, size());
    }
    /// @endcond
    void pop_back() {
        items_.pop_back();
        marks_.resize(size() + 1, size());
    }
    void resize(std::size_t count) {
        const std::size_t old_size = size();
        items_.resize(count);
        marks_.resize(old_size, count);
    }
    void clear() {
        marks_.resize(size(), 0);
        items_.clear();
    }

    friend bool operator==(const Paged& a, const Paged& b) { return a.items_ == b.items_; }

  private:
    friend struct detail::PagedAccess;
    std::vector<T> items_;
    mutable detail::PageMarks marks_{items_.size()};
};

} // namespace stele
