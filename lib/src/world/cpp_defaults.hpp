#pragma once

#include "evolve/default_object.hpp"
#include "world/live_type.hpp"

namespace stele::detail {

/// Offers a newly constructed object as the source of defaults, which may change it.
void use_as_default(const Plan& plan, void* object, Context context, DefaultObject::Use use);

/// The `Defaults` of one load.
class CppDefaults {
  public:
    explicit CppDefaults(Context context) : context_(context) {}

    void operator()(const Storable& storable, DefaultObject::Use use) const;

  private:
    Context context_;
    mutable std::map<const Storable*, ObjectType> types_;
};

} // namespace stele::detail
