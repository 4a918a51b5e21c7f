#pragma once

#include "snapshot/state.hpp"
#include "world/live_column.hpp"

namespace stele::detail {

struct LiveResource : LiveType {
    LiveResource(const SchemaEntry& entry, Core& owner);
    ~LiveResource() override;

    SectionRef capture(const Saver& saver);

    ShapeRef shape;
    LiveColumn column;
    SectionRef captured;
};

} // namespace stele::detail
