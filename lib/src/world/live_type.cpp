#include "world/live_type.hpp"

namespace stele::detail {

ObjectType::ObjectType(const Storable& storable)
    : plan_(Plan::of(storable.binding())), storable_(storable) {}

ObjectType::ObjectType(const Type& type)
    : plan_(Plan::of(type)), storable_(type.is_flat() ? Storable{.empty = type.is_tag()}
                                                      : make_storable<Packed>(nullptr)) {}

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

LiveType::LiveType(const SchemaEntry& entry)
    : declared(entry.declaration),
      objects(entry.storable == nullptr ? ObjectType(entry.declaration->type)
                                        : ObjectType(*entry.storable)) {}

Value LiveType::to_value(const void* object, Context context) const {
    return saved() ? detail::to_value(objects.plan(), declared->type, object, context)
                   : Value::object({});
}

Objects LiveType::from_value(const Value& value, Entity owner, Context context) const {
    Objects one(objects, 1);
    if (const auto fault =
            detail::from_value(objects.plan(), declared->type, one.data(), value, context)) {
        misuse(fault->error(name(), owner).message());
    }
    return one;
}

} // namespace stele::detail
