#include "world/capture/handover.hpp"

#include <algorithm>

namespace stele::detail {
namespace {

/// Any library may have made a part of an object, whoever declared its type or gave it to the
/// world. So a reload makes all objects of such a type again.
bool may_hold_code(const LiveType& type) {
    return !type.transient() && type.saved() && !type.carried && !type.objects.pooled() &&
           (!type.objects.plain() || type.objects.plan().adapted);
}

void renew_objects(Core& core) {
    for (const Aspect* aspect : core.storage.aspects) {
        for (TableData* table : aspect->ordered) {
            for (LiveTable::Stored& part : static_cast<LiveTable*>(table)->stored) {
                if (table->size != 0 && may_hold_code(*part.type)) part.column.forget(table->size);
            }
        }
    }
    for (LiveResource* resource : core.types.resources) {
        if (may_hold_code(*resource)) resource->column.forget(1);
    }
    for (LiveRelation* relation : core.types.relations) {
        if (!may_hold_code(*relation)) continue;
        relation->each_list([&](Entity source) { relation->touch(source); });
    }
    for (LiveReader* reader : core.types.readers) {
        if (may_hold_code(*reader->relation)) reader->forget();
    }
}

} // namespace

Handover::~Handover() {
    if (settled_) return;
    const ModeLock mode_lock(core_.commands.lock, LockMode::replacing, "add types");
    settle();
}

bool Handover::is_replaced(Build build) const {
    return std::ranges::find(next_.replaced, build) != next_.replaced.end();
}

Result<void> Handover::prepare() {
    for (const std::unique_ptr<LiveType>& old : core_.types.inactive) {
        if (!old->exposed) continue;
        const LiveType* successor = core_.types.successor(*old);
        if (successor != nullptr && successor->layout() == old->layout()) continue;
        unreadable_.push_back(old.get());
        if (successor != nullptr) STELE_TRY(check_observers(*old));
    }
    for (Build build : next_.retired) {
        std::ranges::copy(core_.observers.added_by(build), std::back_inserter(ending_observers_));
    }
    prepare_kept_parts();
    if (!next_.replaced.empty()) renew_objects(core_);
    return transient_.prepare();
}

Result<void> Handover::check_observers(const LiveType& changed) {
    for (const ObserverList& list : changed.observers) {
        if (list == nullptr) continue;
        for (const std::shared_ptr<Observer>& observer : *list) {
            if (!observer->reads_objects) continue;
            if (!is_replaced(observer->build)) {
                return Error(ErrorCode::schema_mismatch,
                             cat("the layout of ", changed.name(),
                                 " has changed, but another library observes it as a C++ type; "
                                 "remove that observer, or add it by name"));
            }
            ending_observers_.push_back(observer->id);
        }
    }
    return {};
}

void Handover::prepare_kept_parts() {
    for (std::shared_ptr<KeptPart>& part : core_.kept_parts.living()) {
        const LiveType& type = *part->type;
        if (part->object == nullptr) continue;
        const bool ends = is_replaced(part->build) ||
                          (!next_.replaced.empty() && may_hold_code(type)) ||
                          std::ranges::find(unreadable_, &type) != unreadable_.end();
        if (!ends) continue;
        std::optional<Value> value;
        if (type.described()) value = type.to_value(part->object);
        parts_.emplace_back(std::move(part), std::move(value));
    }
}

void Handover::begin() noexcept {
    core_.commands.lock.mode = LockMode::replacing;
    for (const ObserverId id : ending_observers_) core_.observers.remove(id);
    for (auto& [part, value] : parts_) part->replace_object(std::move(value));
    transient_.begin();
}

void Handover::finish() noexcept {
    const ModeLock mode_lock(core_.commands.lock, LockMode::replacing, "add types");
    transient_.finish();
    settle();
}

void Handover::settle() {
    settled_ = true;
    transient_.clear();
    const TypeRegistry::Settled settled = core_.types.settle();
    core_.matches.refresh(settled.changed_layouts);
}

} // namespace stele::detail
