#include "world/live_type.hpp"

#include "world/core.hpp"

namespace stele::detail {

ObjectType::ObjectType(const Storable& storable)
    : plan_(Plan::of(storable.binding())), storable_(storable) {}

ObjectType::ObjectType(const Declaration& declared)
    : plan_(Plan::of(declared)),
      storable_(plan_.binding.form == Form::packed ? make_storable<Packed>(nullptr)
                                                   : Storable{.empty = declared.type.is_tag()}) {}

void ObjectType::construct(std::byte* first, std::size_t count) const {
    if (count * size() == 0) return;
    if (storable_.construct != nullptr) return storable_.construct(first, count);
    std::memset(first, 0, count * size());
}

Objects::Objects(const ObjectType& type, std::size_t count)
    : type_(&type), count_(count),
      memory_(allocate(count * type.plan().binding.size, type.alignment())) {
    type.construct(data(), count);
}

Objects::~Objects() {
    if (memory_ != nullptr && type_->size() != 0) type_->destroy(data(), count_);
}

LiveType::LiveType(const SchemaEntry& entry, Core& owner)
    : core(owner), declared(entry.declaration),
      objects(entry.storable == nullptr ? ObjectType(*entry.declaration)
                                        : ObjectType(*entry.storable)) {}

Held LiveType::find(Entity entity) const {
    const Location location = aspect->find(entity);
    if (const ColumnData* column = columns[location.table]) {
        return {true, object(location.table, location.row),
                column->marks == nullptr ? nullptr : column->marks + location.row / page_rows};
    }
    void* waiting = pending == 0 ? nullptr : core.spawner.staged_object(*this, entity);
    return {waiting != nullptr, static_cast<std::byte*>(waiting)};
}

Value LiveType::to_value(const void* object) const {
    return saved() ? detail::to_value(objects.plan(), declared->type, object, core.options.context)
                   : Value::object({});
}

Objects LiveType::from_value(const Value& value, Entity owner, std::size_t count) const {
    Objects made(objects, count);
    if (const auto fault = detail::from_value(objects.plan(), declared->type, made.data(), value,
                                              core.options.context, saved() ? count : 0)) {
        misuse(fault->error(name(), owner).message());
    }
    return made;
}

void LiveType::require_payload(bool given, std::string_view call, Entity source) const {
    if (given == (objects.size() != 0)) return;
    misuse(cat(call, " on ", name(), source ? cat(" of ", source) : "",
               given ? ": the relation is a tag and has no payload"
                     : ": the relation has a payload; pass one"));
}

} // namespace stele::detail
