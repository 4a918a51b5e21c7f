/// @file
/// Finding entities by the value of a field.
#pragma once

#include <stele/detail/storage.hpp>

namespace stele {

class World;

namespace detail {

struct LiveIndex;
struct SpareLists;

/// The type that a look-up passes its key as: the key's own C++ type, a `std::string_view` or a
/// `Value`.
enum class KeyForm : std::uint8_t { object, text, value };

/// Returns the index on this path. Throws `UsageError` if the schema declares none.
LiveIndex& find_index(WorldData& world, const TypeData& type, std::string_view path);
Entity find_first(LiveIndex& index, const void* key, KeyForm form);
std::size_t count_with(LiveIndex& index, const void* key, KeyForm form);
std::vector<Entity> find_duplicates(LiveIndex& handle);

} // namespace detail

/// The entities that `Index::all` found, by ascending id. The list is a copy, so you can change the
/// world while you loop over it.
class Found {
  public:
    Found() = default;
    Found(const Found&) = default;
    Found(Found&& other) noexcept { swap(other); }
    Found& operator=(Found other) noexcept {
        swap(other);
        return *this;
    }
    ~Found() {
        if (spare_lists_ != nullptr) give_back();
    }

    [[nodiscard]] std::size_t size() const { return size_; }
    [[nodiscard]] bool empty() const { return size_ == 0; }
    [[nodiscard]] const Entity* begin() const {
        return size_ <= few_.size() ? few_.data() : many_.data();
    }
    [[nodiscard]] const Entity* end() const { return begin() + size_; }
    [[nodiscard]] Entity operator[](std::size_t index) const { return begin()[index]; }

  private:
    template <class> friend class Index;
    using Few = std::array<Entity, 16>;

    Found(std::size_t size, const Few& few) : size_(size), few_(few) {}
    static Found of(detail::LiveIndex& handle, const void* key, detail::KeyForm form);
    void borrow(const std::shared_ptr<detail::SpareLists>& from);
    void give_back() noexcept;
    void swap(Found& other) noexcept {
        std::swap(size_, other.size_);
        std::swap(few_, other.few_);
        many_.swap(other.many_);
        spare_lists_.swap(other.spare_lists_);
    }

    std::size_t size_ = 0;
    Few few_;
    std::vector<Entity> many_;
    /// The pool that gets the memory of `many_` back.
    std::shared_ptr<detail::SpareLists> spare_lists_;
};

/// Finds entities by the value of a key. Declare the index with `Schema::index`, and get this
/// handle from `World::index`. The handle is cheap to copy and is valid as long as its world. Its
/// answers agree with `World::get`, even under a lock.
///
/// If you write a key through a reference, a look-up is sure to see the write in these cases:
///
/// - It is the first look-up since the reference was handed out.
/// - The reference is one of the last 16 that `edit` returned for the type.
/// - The reference is to the current row of a running loop.
///
/// A look-up may miss a write through an older reference, and a later look-up then throws
/// `UsageError`. To avoid that, call `edit` again before you write the key.
template <class Key> class Index {
    static constexpr detail::KeyForm form = std::is_same_v<Key, Value> ? detail::KeyForm::value
                                            : std::is_same_v<Key, std::string>
                                                ? detail::KeyForm::text
                                                : detail::KeyForm::object;
    using Wanted = std::conditional_t<form == detail::KeyForm::text, std::string_view, Key>;

  public:
    /// Returns the entity with the lowest id that has the key, or null.
    [[nodiscard]] Entity find(const Wanted& key) const {
        return detail::find_first(*index_, std::addressof(key), form);
    }
    /// Returns every entity that has the key, by ascending id.
    [[nodiscard]] Found all(const Wanted& key) const {
        return Found::of(*index_, std::addressof(key), form);
    }
    [[nodiscard]] std::size_t count(const Wanted& key) const {
        return detail::count_with(*index_, std::addressof(key), form);
    }
    [[nodiscard]] bool contains(const Wanted& key) const { return bool(find(key)); }

    /// Returns the entities that share their key with an entity of lower id, so that `find` never
    /// returns them. They are sorted by ascending id.
    [[nodiscard]] std::vector<Entity> duplicates() const {
        return detail::find_duplicates(*index_);
    }

  private:
    friend class World;
    explicit Index(detail::LiveIndex& index) : index_(&index) {}

    detail::LiveIndex* index_;
};

} // namespace stele
