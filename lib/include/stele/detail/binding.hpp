// How compiled code reaches into a C++ type. Templates fill these tables in at compile time (see
// bind.hpp) and do nothing else.
#pragma once

#include <stele/adapter.hpp>
#include <stele/detail/function_ref.hpp>
#include <stele/detail/listing.hpp>
#include <stele/detail/page_marks.hpp>
#include <stele/type.hpp>

#include <span>
#include <typeinfo>

namespace stele::detail {

struct Binding;
/// Inner bindings are reached through a call, so that a type can hold itself.
using BindingOf = const Binding& (*)();

enum class Form : std::uint8_t {
    scalar,
    string,
    enumeration,
    structure,
    array,
    sequence, ///< vector, list, queue, Paged and their like
    bits,     ///< bitset, vector<bool>
    optional, ///< optional, unique_ptr, shared_ptr
    variant,
    keyed, ///< a map or set of any kind
    adapted,
    row,    ///< a flat run-time type, held as its row
    packed, ///< any other run-time type, held as its row and heap
    pooled, ///< the same as a payload, which has to be plain bytes: a pointer into a pool
};

/// What a load knows of a type beyond its description, so that it can convert older values to it.
enum class Meaning : std::uint8_t {
    none,
    duration, ///< a structure whose fields are named for units of time
    flags,    ///< a sequence of distinct, ascending bits, which is described as a set
};

/// What is known of a class that declares listed fields. There is one object for each class.
struct DeclaringClass {
    bool aggregate = false;
    bool polymorphic = false;
    std::size_t alignment = 1;
};

/// A struct's field or base, or a variant's alternative.
struct Member {
    /// Null for a base, whose fields count as the struct's own, and for an alternative that was
    /// given none.
    const char* name = nullptr;
    /// Null for a transient field.
    BindingOf binding = nullptr;
    void* (*address)(void* owner) = nullptr;
    /// Of a transient field, unless it cannot be swapped: does that between two owners.
    void (*swap)(void* owner, void* other) = nullptr;
    OldNames was{};
    /// Of what a macro lists. A base counts as its own owner.
    const DeclaringClass* owner = nullptr;
    /// Where that owner starts.
    void* (*owner_address)(void* object) = nullptr;
    std::size_t size = 0;
    std::size_t alignment = 1;
    /// It starts with an empty base of its owner, so it cannot lie where the owner starts.
    bool repeats_empty_base = false;
    /// Of a transient field that is a number or an entity: the `name_key` of its type.
    std::uint64_t number_type = 0;
};

/// What shows whether a macro has left a field out of a class.
struct ClassLayout {
    /// Whether its members can be located without an object, and are meant to be all of it.
    bool checkable = false;
    const DeclaringClass* self = nullptr;
    /// The compiler knows that it has no padding.
    bool dense = false;
    /// Finds the end of its last field, where the compiler tells.
    void* (*data_end)(void* object) = nullptr;
};

struct NamedNumber {
    const char* name = nullptr;
    std::int64_t value = 0;
    OldNames was{};
};

using VisitEntry = FunctionRef<void(void* key, void* value)>;
/// Is given a new object, and may move from it.
using TakeObject = FunctionRef<void(void* object)>;

/// The saved parts of an object that is being made: an element, a key and then its value, the
/// members of a tuple, or what an adapter saved. They are asked for in order, by their positions.
/// Both calls return false if the part cannot be had.
struct Source {
    /// Loads a part into an object that was default constructed.
    FunctionRef<bool(std::size_t part, void* object)> fill;
    /// Makes a part that has no default constructor.
    FunctionRef<bool(std::size_t part, TakeObject take)> create;
    Context context;
    /// Of a variant: the one part that there is.
    std::size_t held = 0;
};

struct Binding {
    Form form = Form::scalar;
    /// Of a scalar, or an enum's width.
    TypeKind scalar = TypeKind::boolean;
    std::size_t size = 0;
    std::size_t alignment = 1;
    bool trivially_copyable = false;
    /// A sequence whose elements are adjacent.
    bool contiguous = false;
    /// Its value can change behind a const reference.
    bool indirect = false;
    /// A pointer to const. What it points to may have other owners, so it is replaced and never
    /// written.
    bool immutable = false;
    /// Saving what was just loaded may give other bytes, as when an adapter clamps a number.
    bool normalises = false;
    /// An adapted type whose `load` never fails.
    bool infallible = false;
    Meaning meaning = Meaning::none;
    /// A map or set that iterates in the order of the file format.
    bool sorted = false;
    /// A multimap or multiset.
    bool repeats_keys = false;
    /// A container whose comparison or hash is an object with data, or a pointer.
    bool stateful_comparison = false;
    /// As written in the macro that described the type, if one did.
    const char* name = nullptr;

    std::span<const Member> members{};
    /// The names given to `removed` are in the `was` of these.
    std::span<const Member> removed{};
    ClassLayout layout{};
    std::span<const NamedNumber> enumerators{};
    /// An element, a map's value, or what an adapter saves. Null for a set.
    BindingOf element = nullptr;
    BindingOf key = nullptr;
    /// Of an array or bitset.
    std::size_t extent = 0;

    /// The number of elements; or which alternative is held, where an optional's value is 1.
    std::size_t (*count)(void* object) = nullptr;
    /// Makes `count` return this.
    void (*set_count)(void* object, std::size_t count) = nullptr;
    /// An element, or the value held.
    void* (*at)(void* object, std::size_t index) = nullptr;
    /// Of the variant behind a pointer to a base, for which `count` may give no alternative.
    const std::type_info& (*held_type)(void* object) = nullptr;
    /// Of a pointer: exchanges it with another.
    void (*swap)(void* object, void* other) = nullptr;
    PageMarks& (*marks)(void* object) = nullptr;
    bool (*bit)(void* object, std::size_t index) = nullptr;
    void (*set_bit)(void* object, std::size_t index, bool bit) = nullptr;
    /// Of a map or set; and of a list whose `at` takes linear time, whose elements come as keys.
    void (*each)(void* object, VisitEntry visit) = nullptr;
    /// Adds an element or entry, or replaces what is held. A map or set may ignore a key that it
    /// has. Any other type has this only where it cannot make room first and be filled afterwards.
    /// Then a list's `set_count` only clears it, a variant has none, and an adapter has no `load`.
    Result<void> (*insert)(void* object, const Source& source) = nullptr;
    /// Of a type without a default constructor, if it can be made from its saved parts.
    Result<void> (*create)(const Source& source, TakeObject take) = nullptr;
    /// Of a container that may be unable to grow: the most elements that it takes.
    std::size_t (*capacity)(void* object) = nullptr;
    /// Puts a list in its own order, once all its elements are loaded.
    void (*arrange)(void* object) = nullptr;
    /// Of a multimap or multiset that has an order: its comparison of two of its keys.
    bool (*precedes)(void* object, void* key, void* other) = nullptr;
    void (*save)(void* object, Context context, FunctionRef<void(void* saved)> use) = nullptr;
    Result<void> (*load)(void* object, Context context,
                         FunctionRef<bool(void* saved)> fill) = nullptr;
};

/// What a column needs to own objects. `destroy` and `move` are null when bytes will do.
struct Storable {
    BindingOf binding = nullptr;
    /// Whether an object holds nothing at all, so needs no storage.
    bool empty = false;
    void (*construct)(void* first, std::size_t count) = nullptr;
    void (*destroy)(void* first, std::size_t count) = nullptr;
    /// Constructs from `from`, which still has to be destroyed.
    void (*move)(void* to, void* from, std::size_t count) = nullptr;
};

Type describe(const Binding& binding);

} // namespace stele::detail
