// Lists of dynamic values, which may be packed.
//
// A long list stays as its pages hold it, because a `Value` is fifty times the size of a byte.
// `Value::items`, `edit_items` and `operator[]` unpack it for good, so the library reads lists that
// can be long through a `ListView`, and makes them with a `ListBuilder`.
#pragma once

#include <stele/detail/function_ref.hpp>
#include <stele/type.hpp>
#include <stele/value.hpp>

#include <atomic>
#include <functional>
#include <mutex>

namespace stele::detail {

/// Immutable elements that become values only as they are read.
class PackedList {
  public:
    /// Gives an element. It may remember its place, so it serves one thread.
    using Reader = std::function<Value(std::size_t index)>;

    virtual ~PackedList() = default;
    [[nodiscard]] virtual std::size_t size() const = 0;
    [[nodiscard]] virtual Reader reader() const = 0;
    /// Null unless it is a `ColumnList`.
    [[nodiscard]] virtual const Type* element() const { return nullptr; }
    /// All its elements, if they are known to be saved entities.
    [[nodiscard]] virtual std::optional<std::vector<Entity>> entities() const { return {}; }
    /// The first range from `range` on that may differ. `other` has the same element type.
    [[nodiscard]] virtual std::size_t next_change(const PackedList& /*other*/,
                                                  std::size_t range) const {
        return range;
    }
};

/// What one `Value` has of a packed list. Copies share `list`, and each unpacks for itself.
struct Packing {
    std::shared_ptr<const PackedList> list;
    /// If set, it gives each element its `ValueOrigins` as it is read.
    std::function<void(Value&)> mark{};
    /// The element types that `mark` converts to, in turn.
    std::vector<const Type*> converts_to{};
    /// That of `Value::item`, which uses it under the mutex.
    PackedList::Reader reader{};
    /// From then on only `ListData::items` counts, since it may have been edited.
    std::atomic<bool> unpacked = false;
    std::mutex unpacking{};

    static Value value_of(std::shared_ptr<const PackedList> list);
    /// Null unless the value is a list that is still packed.
    static Packing* of(const Value& value);
};

/// A stretch of a list, packed or not, which must outlive the view. It serves one thread.
class ListView {
  public:
    struct Iterator {
        using value_type = Value;               // NOLINT(readability-identifier-naming)
        using difference_type = std::ptrdiff_t; // NOLINT(readability-identifier-naming)
        const ListView* view = nullptr;
        std::size_t index = 0;

        const Value& operator*() const { return (*view)[index]; }
        Iterator& operator++() { return *this = {view, index + 1}; }
        Iterator operator++(int) { return {view, index++}; }
        bool operator==(const Iterator&) const = default;
    };

    ListView() = default;
    explicit ListView(std::span<const Value> items) : plain_(items.data()), size_(items.size()) {}
    explicit ListView(const Value& list);

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    /// Valid only until this view gives another element.
    const Value& operator[](std::size_t index) const;
    [[nodiscard]] Iterator begin() const { return {this, 0}; }
    [[nodiscard]] Iterator end() const { return {this, size_}; }
    /// From `first` up to `end`, or to its own end.
    [[nodiscard]] ListView part(std::size_t first, std::size_t end = SIZE_MAX) const;

    /// Null for a plain list.
    [[nodiscard]] const PackedList* packed() const {
        return packing_ == nullptr ? nullptr : packing_->list.get();
    }
    /// The type that the elements are packed as, or null.
    [[nodiscard]] const Type* element() const {
        return packing_ == nullptr ? nullptr : packed()->element();
    }
    /// Where it starts in the whole list.
    [[nodiscard]] std::size_t offset() const { return first_; }

    /// The first index from `from` on at which the two differ, or else the shorter one's size.
    /// Ranges with equal hashes are not read.
    [[nodiscard]] std::size_t mismatch(const ListView& other, std::size_t from = 0) const;
    /// How many elements the two have in common at their ends.
    [[nodiscard]] std::size_t common_end(const ListView& other) const;
    bool operator==(const ListView& other) const {
        return size_ == other.size_ && mismatch(other) == size_;
    }

  private:
    const Value* plain_ = nullptr;
    const Packing* packing_ = nullptr;
    std::size_t first_ = 0;
    std::size_t size_ = 0;
    mutable PackedList::Reader reader_;
    mutable Value current_;
};

/// Each handle in a value that is not null, however deep it lies.
void each_handle(const Value& value, FunctionRef<void(Entity)> visit);

} // namespace stele::detail
