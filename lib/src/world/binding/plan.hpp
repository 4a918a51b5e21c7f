// A C++ type's binding, paired with its description and with the shortcuts that the two allow.
#pragma once

#include "snapshot/pages/values.hpp"
#include "transform/retype/default_object.hpp"
#include "world/binding/mark_aging.hpp"
#include "world/binding/payload_pool.hpp"

#include <stele/schema.hpp>

namespace stele::detail {

struct Plan;

/// The plans inside one. Where a recursive type comes up again, they are those of its first place.
class PlanParts {
  public:
    [[nodiscard]] const Plan* data() const { return first_; }
    [[nodiscard]] const Plan* begin() const { return first_; }
    [[nodiscard]] const Plan* end() const { return end_; }
    [[nodiscard]] bool empty() const { return first_ == end_; }
    [[nodiscard]] std::size_t size() const;
    const Plan& operator[](std::size_t index) const;

    Plan& emplace_back(Plan part);
    /// The same plans without a share in them, which would make a cycle of owners.
    [[nodiscard]] PlanParts borrowed() const;
    [[nodiscard]] std::vector<Plan>* owned() const { return owned_.get(); }

  private:
    std::shared_ptr<std::vector<Plan>> owned_;
    const Plan* first_ = nullptr;
    const Plan* end_ = nullptr;
};

struct Plan {
    /// Bytes that go between an object and its row as they are, or a bool, which is made 0 or 1.
    struct Run {
        std::size_t in_object = 0;
        std::size_t in_row = 0;
        std::size_t size = 0;
        bool boolean = false;
    };

    /// For a C++ type. One that is not a struct is planned without the struct that declarations put
    /// around it, as both have the same bytes.
    static Plan of(const Binding& binding);
    /// For a run-time type.
    static Plan of(const Declaration& declared);

    Binding binding;
    Type type;
    /// Saved fields, alternatives, the element, a map's key and value, or what an adapter saves.
    PlanParts parts{};
    /// Of a struct: its transient fields, and the bases that have no others.
    std::vector<Member> unsaved{};
    /// Of a field: how to reach it from its struct.
    void* (*address)(void* owner) = nullptr;
    /// Of a field: how a path names it.
    std::string step{};
    /// When not empty, they are all there is to do.
    std::vector<Run> runs{};
    /// Of a string or vector whose elements can be copied as one block: the size of each. Otherwise
    /// 0.
    std::size_t block_stride = 0;
    /// Of the form `pooled`.
    std::shared_ptr<PayloadPool> pool{};

    /// Of a recursive type: the binding that this was made from.
    const Binding* source = nullptr;
    /// Whether it counts against `Type::max_value_depth`, as a base or an adapter does not.
    bool is_level = false;

    // Each is true if it is of any part.
    bool transient = false;
    bool indirect = false;
    bool immutable = false;
    bool normalises = false;
    bool paged = false;
    /// Whether it has an adapter that may reach beyond its value.
    bool adapted = false;
    /// Whether loading can fail.
    bool fallible = false;

    /// Whether an object's bytes are its row.
    [[nodiscard]] bool verbatim() const {
        return runs.size() == 1 && !runs[0].boolean && runs[0].size == binding.size &&
               binding.size == row_size(type);
    }
    /// How many elements an array or sequence has.
    [[nodiscard]] std::size_t count(void* object) const {
        return binding.count == nullptr ? binding.extent : binding.count(object);
    }
    /// The address of element `index` of an array or sequence. To visit many, use `Elements`.
    [[nodiscard]] void* element(void* object, std::size_t index) const {
        if (binding.form != Form::array) return binding.at(object, index);
        return static_cast<std::byte*>(object) + index * parts[0].binding.size;
    }
    /// The plan of a struct's field. A base's fields count as the struct's own, so `enter` gets
    /// each base on the way, and then the field.
    const Plan& enter_field(std::size_t index, FunctionRef<void(const Plan&)> enter) const;
    /// The same with its address.
    [[nodiscard]] std::pair<const Plan*, void*> field(void* object, std::size_t index) const;
    /// Whether an array's or sequence's elements can be copied as one block.
    [[nodiscard]] bool verbatim_elements() const {
        return binding.form == Form::string ||
               ((binding.form == Form::array || binding.contiguous) && parts[0].verbatim());
    }
};

inline std::size_t PlanParts::size() const { return static_cast<std::size_t>(end_ - first_); }
inline const Plan& PlanParts::operator[](std::size_t index) const { return first_[index]; }

/// What a capture does with the marks of pages.
enum class CaptureMode : std::uint8_t {
    tracking,  ///< Trusts them, and ages them.
    peeking,   ///< Trusts them, and leaves them alone.
    resyncing, ///< Compares every page, and ages them.
    full,      ///< Compares every page, and leaves them alone.
    /// The same for the game's values. It trusts the marks of what only the library can write.
    saving,
    /// As `saving`, but pages may point into the tables: the result is void once the world changes.
    borrowing,
};

constexpr bool commits(CaptureMode mode) {
    return mode == CaptureMode::tracking || mode == CaptureMode::resyncing;
}

/// The first value that a `Saver` could not save.
struct SaveRefusal {
    std::optional<Fault> fault;
    /// The one of a range's objects that holds it.
    const std::byte* object = nullptr;
};

/// Objects to pages.
class Saver {
  public:
    /// A value that cannot be saved is misuse, unless there is a `refusal` to report it in. What is
    /// written is then of no use, and it no longer `commits`.
    Saver(Context context, CaptureMode mode, Expired expired = Expired::none,
          SaveRefusal* refusal = nullptr)
        : context_(context), mode_(mode),
          trusts_(mode == CaptureMode::tracking || mode == CaptureMode::peeking), expired_(expired),
          refusal_(refusal) {}

    [[nodiscard]] Saver of_resources() const {
        return {context_, mode_, for_resource(expired_), refusal_};
    }
    /// For ids, free slots and pairs without payloads, to which no writable reference can lead.
    [[nodiscard]] Saver of_structure() const {
        Saver same = *this;
        same.trusts_ = trusts_ || mode_ == CaptureMode::saving || mode_ == CaptureMode::borrowing;
        return same;
    }
    /// The same saver, but it leaves the marks of `Paged` lists alone.
    [[nodiscard]] Saver without_marks() const {
        Saver same = *this;
        same.mode_ = CaptureMode::full;
        same.trusts_ = false;
        return same;
    }
    [[nodiscard]] bool has_refused() const { return refusal_ != nullptr && refusal_->fault; }
    [[nodiscard]] Expired expired() const { return expired_; }

    [[nodiscard]] bool trusts() const { return trusts_; }
    [[nodiscard]] bool commits() const { return detail::commits(mode_) && !has_refused(); }
    void write(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    /// Of `count` adjacent objects. Only those `in_table`, or in a resource, can be borrowed.
    RangeRef range(const Plan& plan, void* objects, std::size_t count, const RangeRef& previous,
                   bool in_table) const;

  private:
    void refuse(Fault fault) const;
    /// Calls `write`, and if that refuses a value, starts the path to it with `name()`.
    template <class Write, class Name> void step(const Write& write, const Name& name) const;
    /// An optional that has a value.
    void present(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    void choice(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    void by_form(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    void level(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    void boxed(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    void elements(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    void paged(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;
    void keyed(RowWriter& out, std::size_t at, const Plan& plan, void* object) const;

    Context context_;
    CaptureMode mode_;
    bool trusts_;
    Expired expired_;
    SaveRefusal* refusal_;
    /// How many levels of recursive types lie around what it writes.
    std::size_t levels_ = 0;
    /// The outermost of those that has a name.
    const char* outer_name_ = nullptr;
};

/// Pages to objects that already exist. After a fault the object is valid, but of no use.
class Loader {
  public:
    /// A `Paged` list remembers the pages of a snapshot, but not those of any other value.
    Loader(Context context, bool from_snapshot)
        : context_(context), from_snapshot_(from_snapshot) {}

    /// Consumes the tail.
    bool read(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    /// Into adjacent objects. Returns how many were read whole.
    std::size_t range(const Plan& plan, void* objects, const Range& range);

    /// Whether a pointer to const stays as it is if it points to the wanted value already.
    void keep_pointers(bool keeps) { keeps_pointers_ = keeps; }

    /// Why a read failed.
    [[nodiscard]] const Fault& fault() const { return fault_; }

  private:
    bool step(bool succeeded, FunctionRef<std::string()> path);
    bool structure(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    bool choice(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    bool elements(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    bool sequence(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    bool appended(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    bool paged(const Plan& plan, void* object, const Column& elements);
    bool keyed(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    bool adapted(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    /// Whether a container with a `capacity` has one for `count` elements.
    bool has_room(const Plan& plan, void* object, std::size_t count);
    /// Whether it holds that many now, since some drop what does not fit.
    bool took_all(const Plan& plan, void* object, std::size_t count);

    // In loader_parts.cpp.

    /// Calls `Binding::insert`. For a list, `row` is that of one element.
    bool insert(const Plan& plan, void* object, const std::byte* row, Tail& tail);
    /// Calls `Binding::create`.
    bool create(const Plan& plan, const std::byte* row, Tail& tail, TakeObject take);
    bool with_source(const Plan& plan, const std::byte* row, Tail& tail,
                     FunctionRef<Result<void>(const Source&)> use);

    Context context_;
    bool from_snapshot_;
    bool keeps_pointers_ = false;
    Fault fault_;
};

/// Whether an object would be saved as `wanted`, or as `other` would. It is false if that depends
/// on more than the object, or if the object cannot be saved.
bool has_value(const Plan& plan, void* object, Cell wanted, Context context);
bool has_value_of(const Plan& plan, void* object, void* other, Context context);

/// `type` is the declared one.
Value to_value(const Plan& plan, const Type& type, const void* object, Context context);
/// Into each of `count` adjacent objects.
std::optional<Fault> from_value(const Plan& plan, const Type& type, void* objects,
                                const Value& value, Context context, std::size_t count = 1);
/// Offers a newly constructed object as the source of defaults, which may change it.
void use_as_default(const Plan& plan, void* object, Context context, DefaultObject::Use use);

} // namespace stele::detail
