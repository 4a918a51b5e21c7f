#pragma once

#include <stele/detail/large.hpp>
#include <stele/detail/page_marks.hpp>

#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

namespace stele {

/// A `std::vector` for large values, such as a tile map. It knows which elements were written, so a
/// snapshot looks only at those. In files and in the hash it is the same list as a `std::vector`.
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

    /// Hands out no reference, so only the next snapshot has to look at the element's page.
    void set(std::size_t index, T value)
        requires(!detail::Large<T>)
    {
        detail::mark_written(marks_.of(index));
        items_[index] = std::move(value);
    }
    template <class Given = T>
        requires detail::PassesLarge<T, Given>
    void set(std::size_t index, Given&& value) {
        detail::mark_written(marks_.of(index));
        items_[index] = std::forward<Given>(value);
    }
    /// The reference lives as long as one to the component or resource that holds the list, or
    /// until the list changes size or the world is restored. Every snapshot meanwhile compares the
    /// element's page.
    T& edit(std::size_t index) {
        detail::mark_referenced(marks_.of(index));
        return items_[index];
    }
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
    template <class Given = T>
        requires detail::PassesLarge<T, Given>
    void push_back(Given&& value) {
        items_.push_back(std::forward<Given>(value));
        marks_.resize(size() - 1, size());
    }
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
