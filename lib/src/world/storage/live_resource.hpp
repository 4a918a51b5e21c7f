#pragma once

#include "world/storage/live_column.hpp"

namespace stele::detail {

struct LiveResource : LiveType {
    LiveResource(const SchemaEntry& entry, Context world_context)
        : LiveType(entry, world_context), shape(make_shape(SectionKind::resource, {declared})),
          column(objects) {
        // A run-time type has no constructor to give it its zero.
        const ObjectArray first =
            entry.storable == nullptr ? from_value({}, {}) : ObjectArray(objects, 1);
        column.reallocate(0, 1);
        if (objects.size() != 0) objects.move(column.at(0), first.data(), 1);
        column.touch(0);
        list_column();
    }
    ~LiveResource() override { end_value(); }
    /// For a world that is being destroyed, whose other objects may still look types up.
    void end_value() {
        if (!std::exchange(ended_, true) && objects.size() != 0) objects.destroy(column.at(0), 1);
    }

    /// A reference to the value stays valid if it can.
    void swap_contents(LiveType& other) override {
        auto& resource = static_cast<LiveResource&>(other);
        column.trade_places(resource.column);
        LiveType::swap_contents(other);
        std::swap(shape, resource.shape);
        std::swap(column, resource.column);
        std::swap(captured, resource.captured);
        for (LiveResource* each : {this, &resource}) {
            each->column.follow(each->objects);
            each->list_column();
        }
    }

    SectionRef capture(const Saver& saver) {
        if (!saved() && captured != nullptr) return captured;
        const auto nothing = [](RowWriter&, std::size_t, std::size_t) {};
        const Column value = saved() ? column.capture(1, saver.of_resources())
                                     : write_column(1, declared->type, {}, nothing);
        return reuse_section(captured, shape, {value}, saver);
    }

    ShapeRef shape;
    LiveColumn column;
    SectionRef captured;

  private:
    void list_column() {
        columns = {};
        columns.set_limit(1);
        columns.add(0, column);
    }

    bool ended_ = false;
};

} // namespace stele::detail
