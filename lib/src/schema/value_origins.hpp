// Where the values that migrations handle come from.
//
// A migration can move a value anywhere, so what is known of it has to travel with it. The value
// holds a number, which copies keep and which a newly made value lacks. The numbers of one load
// mean nothing to another.
#pragma once

#include "base/support.hpp"

#include <stele/schema.hpp>

#include <algorithm>

namespace stele::detail {

/// Of a field, an alternative or an enum value.
template <class Item> bool was_called(const Item& item, std::string_view name) {
    return std::ranges::find(item.was, name) != item.was.end();
}

/// The first that was called `old_name`, or null.
template <class Item>
const Item* renamed_from(std::span<const Item> items, std::string_view old_name) {
    const auto found =
        std::ranges::find_if(items, [&](const Item& item) { return was_called(item, old_name); });
    return found == items.end() ? nullptr : &*found;
}

inline bool was_removed(const Type& owner, std::string_view field) {
    return std::ranges::find(owner.removed_fields(), field) != owner.removed_fields().end();
}

struct ValueOrigin {
    /// Null for a value that a migration made.
    const Type* saved = nullptr;
    /// Null where the schema has no place for it.
    const Type* present = nullptr;
    /// If the value does not fit as it was saved: its place, such as `Bag.items[]`.
    std::string misfit_at{};
};

class ValueOrigins : NonCopyable {
  public:
    explicit ValueOrigins(const Schema& schema) : schema_(schema) {}

    /// For a value that may outlive the load.
    [[nodiscard]] std::weak_ptr<ValueOrigins> weak() const { return self_; }

    /// Gives each struct, variant and enum value in a value of this type its origin. If it has a
    /// `present` type, that must equal the saved one.
    void mark_saved(Value& value, const Type& saved, const Type* present = nullptr);
    /// Says which part of the schema a struct, variant or enum value is meant for.
    void mark_present(Value& value, const Type& present);
    void mark_misfit(Value& value, const Type& saved, const Type& present,
                     const std::string& place);
    /// Null when it has none.
    [[nodiscard]] const ValueOrigin* of(const Value& value) const;

    /// While one lives, the values on this thread answer to old names and refuse unknown ones.
    class Checking : NonCopyable {
      public:
        explicit Checking(ValueOrigins& origins);
        ~Checking();

      private:
        ValueOrigins* outer_;
    };
    /// Those of the migration that is running on this thread; otherwise null.
    static ValueOrigins* checking();

    /// Today's name for `name`, as a member of `value` or as its enum value. Empty unless `name` is
    /// an old one.
    static std::string_view new_name(const Value& value, std::string_view name);
    /// For a member that `object` lacks: a `UsageError` unless other values could have it.
    static void require_known(const Value& object, std::string_view name);

  private:
    /// The numbers of a saved type and all its parts. A packed list keeps them, to mark its
    /// elements as they are read, which may be after the load.
    using SavedNumbers = std::map<const Type*, std::uint32_t>;

    static const ValueOrigin* checked_origin(const Value& value);
    static void mark_with(Value& value, const Type& saved,
                          const std::shared_ptr<SavedNumbers>& numbers);
    void number_parts(const Type& saved, const Type* present, SavedNumbers& numbers);
    std::uint32_t number_of(const Type* saved, const Type* present, const std::string& misfit_at);
    /// The names that any field or alternative of the schema has or had.
    [[nodiscard]] const std::set<std::string_view>& all_names() const;

    const Schema& schema_;
    std::shared_ptr<ValueOrigins> self_{this, [](ValueOrigins*) {}};
    std::map<std::uint32_t, ValueOrigin> by_number_;
    std::map<std::tuple<const Type*, const Type*, std::string>, std::uint32_t, std::less<>>
        numbers_;
    std::map<std::pair<const Type*, const Type*>, std::shared_ptr<SavedNumbers>> saved_numbers_;
    mutable std::optional<std::set<std::string_view>> all_names_;
};

} // namespace stele::detail
