/// @file
/// How a `Bridge` passes whole columns of C++ objects to a snapshot, and gets them back.
#pragma once

#include <stele/schema.hpp>

#include <memory>
#include <span>

namespace stele {

namespace detail {

class BridgeCore;
class ColumnCapture;

struct BridgedType;
struct ColumnSource;

/// A type in a bridge's schema, by name, and the C++ type that the caller expects it to be.
struct ColumnName {
    std::string_view name;
    TypeKey key;
    const Storable* storable = nullptr;

    template <class T> static ColumnName of(std::string_view name) {
        return {name, type_key<T>(), &storable_of<T>};
    }
};

/// A contiguous array of objects of any type.
struct Objects {
    const void* first = nullptr;
    std::size_t count = 0;
};

/// A contiguous array of ids of any type.
struct IdArray : Objects {
    std::size_t stride = 0;
    /// Whether equal bytes always stand for the same entity.
    bool plain = false;
    void (*convert)(const void* ids, std::span<Entity> out, Context context) = nullptr;

    template <class Id> static IdArray of(const Id* ids, std::size_t count) {
        return {{ids, count},
                sizeof(Id),
                std::is_trivially_copyable_v<Id> && DependsOnlyOnValue<Id>,
                [](const void* from, std::span<Entity> out, [[maybe_unused]] Context context) {
                    const auto* id = static_cast<const Id*>(from);
                    for (Entity& entity : out) {
                        if constexpr (std::is_same_v<Id, Entity>) {
                            entity = *id++;
                        } else {
                            entity = Adapter<Id>::save(*id++, context);
                        }
                    }
                }};
    }
    template <class Ids> static IdArray of(const Ids& ids) { return of(ids.data(), ids.size()); }
};

/// Moves the transient fields, and the pointers to const that can stay, to `fresh`.
void hand_over_fields(const BridgedType& type, void* old, void* fresh);

} // namespace detail

/// Receives the game's state in `Bridge::write`.
///
/// A column is a list of the entities that have a component, called its owners, and a list of their
/// values in the same order. Each list is a vector, a span or a similar contiguous container, and
/// is read during the call. An id is a `stele::Entity`, or any type whose `Adapter` saves it as
/// one.
///
/// A column that you do not write is empty, but you must write every resource. A name that the
/// schema lacks, or a different C++ type than the schema declares, throws `UsageError`.
class ColumnWriter {
  public:
    ColumnWriter(const ColumnWriter&) = delete;
    ColumnWriter& operator=(const ColumnWriter&) = delete;

    /// Writes the ids of all living entities, in the order that a restore should return them.
    template <class Ids> void entities(const Ids& ids) { put_entities(detail::IdArray::of(ids)); }
    /// Writes the id that each free slot will give out next, in any order.
    template <class Ids> void free_slots(const Ids& ids) {
        put_free_slots(detail::IdArray::of(ids));
    }

    /// Writes the column of a component that has no fields.
    template <class Ids> void tag(std::string_view name, const Ids& owners) {
        put_component({name, {}}, detail::IdArray::of(owners), {});
    }
    /// Writes a component's column. `values[i]` belongs to `owners[i]`.
    template <class Ids, class Values>
    void component(std::string_view name, const Ids& owners, const Values& values) {
        const detail::Objects all{values.data(), values.size()};
        put_component(detail::ColumnName::of<typename Values::value_type>(name),
                      detail::IdArray::of(owners), {&all, 1});
    }
    /// Like `component`, for values that are stored in several arrays, such as pages or chunks.
    /// `pieces` is a list of spans.
    template <class Ids, class Pieces>
    void component_in_pieces(std::string_view name, const Ids& owners, const Pieces& pieces) {
        std::vector<detail::Objects> all;
        all.reserve(pieces.size());
        for (const auto& piece : pieces) all.push_back({piece.data(), piece.size()});
        put_component(detail::ColumnName::of<typename Pieces::value_type::value_type>(name),
                      detail::IdArray::of(owners), all);
    }

    template <class T> void resource(std::string_view name, const T& value) {
        put_resource(detail::ColumnName::of<T>(name), std::addressof(value));
    }

    /// Makes the snapshot fail with this error, unless it has already failed.
    void fail(Error error);

  private:
    friend class detail::BridgeCore;
    explicit ColumnWriter(detail::ColumnCapture& capture) : capture_(capture) {}

    void put_entities(const detail::IdArray& ids);
    void put_free_slots(const detail::IdArray& ids);
    void put_component(const detail::ColumnName& name, const detail::IdArray& owners,
                       std::span<const detail::Objects> pieces);
    void put_resource(const detail::ColumnName& name, const void* value);

    detail::ColumnCapture& capture_;
};

/// The places where a column of the snapshot may differ from the game's column.
/// `ColumnReader::changes` returns it.
struct ColumnChanges {
    /// The rows from `first` up to, but not including, `end`.
    struct Rows {
        std::size_t first = 0;
        std::size_t end = 0;
    };

    /// Whether the columns have different owners, or the same owners in a different order.
    bool owners = false;
    /// The rows of the snapshot's column whose owner or value may differ, in ascending order.
    std::vector<Rows> rows{};
};

/// Overwrites one of the game's objects with a value from the snapshot, and keeps the object's
/// transient fields. Get it from `ColumnReader::replacer`.
template <class T> class Replacer {
  public:
    Replacer() = default;

    /// Moves `fresh` into `old`, except for the fields that `old` keeps.
    void operator()(T& old, T& fresh) const {
        hand_over(old, fresh);
        detail::replace<T>(std::addressof(old), std::addressof(fresh));
    }
    /// Only moves the fields that are kept from `old` to `fresh`. Use it if you replace the object
    /// yourself.
    void hand_over(T& old, T& fresh) const {
        if (type_ == nullptr) return;
        detail::hand_over_fields(*type_, std::addressof(old), std::addressof(fresh));
    }

  private:
    friend class ColumnReader;
    explicit Replacer(const detail::BridgedType* type) : type_(type) {}

    /// Null if the type has no fields to keep.
    const detail::BridgedType* type_ = nullptr;
};

/// Supplies the snapshot's state, after any migrations, in `Bridge::read`. `ColumnWriter` explains
/// columns, owners and ids.
///
/// A call can fail, for example when an adapter refuses a value, but it still returns a list of the
/// right length. The restore then returns the error and does not call `Bridge::commit`.
class ColumnReader {
  public:
    ColumnReader(const ColumnReader&) = delete;
    ColumnReader& operator=(const ColumnReader&) = delete;

    /// Returns the ids of all living entities, in their saved order.
    template <class Id = Entity> [[nodiscard]] std::vector<Id> entities() {
        return ids_of<Id>(nullptr);
    }
    /// Returns the handle that each free slot gives out next, by ascending index. It omits the
    /// slots whose next generation is 0.
    [[nodiscard]] std::vector<Entity> free_slots();

    /// Returns the ids of the entities that have a component, in their saved order.
    template <class Id = Entity> [[nodiscard]] std::vector<Id> owners(std::string_view name) {
        return ids_of<Id>(&name);
    }
    /// Returns a component's values, in the same order as `owners`.
    template <class T> [[nodiscard]] std::vector<T> values(std::string_view name) {
        std::vector<T> all(count(&name));
        get_values(detail::ColumnName::of<T>(name), false, all.data());
        return all;
    }
    /// Reads a resource into `value`, which must be newly constructed.
    template <class T> void resource(std::string_view name, T& value) {
        get_resource(detail::ColumnName::of<T>(name), std::addressof(value));
    }

    /// Makes the restore fail with this error, unless it has already failed.
    void fail(Error error);
    [[nodiscard]] bool failed() const;

    /// @name Restoring only what differs
    /// These functions are for a bridge that rewrites only the state that differs from the
    /// snapshot. The first comparison calls `Bridge::write`, to see the game's current state.
    /// @{

    /// The value of `RestoreOptions::keep_transient`. If it is false, everything counts as
    /// different.
    [[nodiscard]] bool keeps_transient() const;
    /// Whether this restore has already committed once; see `Bridge::restore_again`.
    [[nodiscard]] bool is_repeat() const;
    /// Whether the living entities, their order or the free slots differ.
    [[nodiscard]] bool entities_differ();
    [[nodiscard]] bool resource_differs(std::string_view name);
    /// Compares a component's column in the snapshot with the game's column.
    [[nodiscard]] ColumnChanges changes(std::string_view name);
    /// Returns the values of all the `rows` that `changes` reports, in one array.
    template <class T> [[nodiscard]] std::unique_ptr<T[]> changed_values(std::string_view name) {
        std::size_t total = 0;
        for (const auto [first, end] : changes(name).rows) total += end - first;
        auto some = std::make_unique<T[]>(total);
        get_values(detail::ColumnName::of<T>(name), true, some.get());
        return some;
    }
    /// Returns a `Replacer` for a component or a resource. It is valid until the restore returns.
    template <class T> [[nodiscard]] Replacer<T> replacer(Role role, std::string_view name) const {
        return Replacer<T>(type_with_kept_fields(role, detail::ColumnName::of<T>(name)));
    }
    /// @}

  private:
    friend class detail::BridgeCore;
    explicit ColumnReader(detail::ColumnSource& source) : source_(source) {}

    using TakeIds = detail::FunctionRef<void(std::span<const Entity>, Context)>;

    // A null `component` stands for the living entities.

    template <class Id> std::vector<Id> ids_of(const std::string_view* component) {
        std::vector<Id> ids(count(component));
        Id* next = ids.data();
        get_ids(component, [&](std::span<const Entity> some, [[maybe_unused]] Context context) {
            for (const Entity entity : some) {
                if constexpr (std::is_same_v<Id, Entity>) {
                    *next++ = entity;
                } else {
                    const Result<Id> id = Adapter<Id>::load(entity, context);
                    if (!id.has_value()) return fail(id.error());
                    *next++ = *id;
                }
            }
        });
        return ids;
    }
    [[nodiscard]] std::size_t count(const std::string_view* component) const;
    void get_ids(const std::string_view* component, TakeIds take);
    void get_values(const detail::ColumnName& name, bool only_changed, void* objects);
    void get_resource(const detail::ColumnName& name, void* object);
    [[nodiscard]] const detail::BridgedType*
    type_with_kept_fields(Role role, const detail::ColumnName& name) const;

    detail::ColumnSource& source_;
};

} // namespace stele
