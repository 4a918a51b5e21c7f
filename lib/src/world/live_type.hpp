#pragma once

#include "types/schema_access.hpp"
#include "types/slot_array.hpp"
#include "world/plan.hpp"

#include <stele/detail/storage.hpp>

namespace stele::detail {

/// How to make, move and end the objects of one type.
class ObjectType {
  public:
    explicit ObjectType(const Storable& storable);
    /// Of a run-time type.
    explicit ObjectType(const Type& type);

    [[nodiscard]] const Plan& plan() const { return plan_; }
    /// Zero when objects need no storage.
    [[nodiscard]] std::size_t size() const { return storable_.empty ? 0 : plan_.binding.size; }
    [[nodiscard]] std::size_t alignment() const { return plan_.binding.alignment; }

    void construct(std::byte* first, std::size_t count) const;
    void destroy(std::byte* first, std::size_t count) const {
        if (storable_.destroy != nullptr) storable_.destroy(first, count);
    }
    /// Constructs from objects that still have to be destroyed.
    void move(std::byte* to, void* from, std::size_t count) const {
        storable_.move == nullptr ? copy_bytes(to, from, count * size())
                                  : storable_.move(to, from, count);
    }
    void relocate(std::byte* to, std::byte* from, std::size_t count) const {
        move(to, from, count);
        destroy(from, count);
    }

  private:
    Plan plan_;
    Storable storable_;
};

/// Default objects outside any table, to load into before the world is touched.
class Objects {
  public:
    Objects(const ObjectType& type, std::size_t count);
    Objects(Objects&&) noexcept = default;
    Objects& operator=(Objects&&) = delete;
    ~Objects();

    [[nodiscard]] std::byte* data() const { return memory_.get(); }

  private:
    const ObjectType* type_;
    std::size_t count_;
    AlignedBytes memory_;
};

class Aspect;
class LiveTable;

/// A declared type in one world.
struct LiveType : TypeData {
    explicit LiveType(const SchemaEntry& entry);
    LiveType(const LiveType&) = delete;
    LiveType& operator=(const LiveType&) = delete;
    virtual ~LiveType() = default;

    DeclarationRef declared;
    ObjectType objects;
    /// By table id: the table with this type added or taken away, once it has been asked for.
    std::vector<LiveTable*> toggled;

    [[nodiscard]] const std::string& name() const { return declared->name; }
    /// Whether snapshots hold values of it.
    [[nodiscard]] bool saved() const { return !declared->type.is_tag(); }

    [[nodiscard]] Value to_value(const void* object, Context context) const;
    /// A `UsageError` that names `owner` when the value does not fit.
    [[nodiscard]] Objects from_value(const Value& value, Entity owner, Context context) const;
};

} // namespace stele::detail
