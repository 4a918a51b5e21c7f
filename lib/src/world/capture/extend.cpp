// Giving a live world other types: more of them, a module's new build, or fewer.
#include "world/capture/capture.hpp"
#include "world/capture/handover.hpp"

namespace stele {
namespace detail {
namespace {

Result<void> change_types(Core& core, const NextSchema& wanted) {
    if (!wanted.changed) return {};
    const TypeSet& schemas = core.types.schemas;
    STELE_TRY(check_declared(wanted.schema, core.options));
    TypeSet next = TypeSet::of(wanted.schema);
    if (schemas.carries()) STELE_TRY(schemas.check_no_late_migration(*next.own));
    if (!wanted.replaced.empty() && core.commands.any_buffer_in_use()) {
        misuse("cannot reload or switch off a module while a command buffer has commands; apply or "
               "clear it first");
    }
    if (!wanted.replaced.empty() || core.types.brings_back(*next.own) ||
        (schemas.carries() && schemas.is_claimed_by(*next.own))) {
        STELE_LET(const Snapshot state, checked_capture(core, CaptureMode::full));
        core.types.expose();
        Handover handover(core, wanted);
        return restore_world(core, state, next, {.keep_transient = true}, &handover);
    }
    if (schemas.carries()) {
        STELE_LET(next, next.carrying_too(*schemas.described));
    }
    core.types.switch_to(std::move(next));
    core.indexes.attach();
    return {};
}

} // namespace
} // namespace detail

Result<void> World::extend(const Schema& more) {
    detail::Core& core = detail::core_of(*this);
    core.commands.lock.require_unlocked("add types");
    STELE_LET(const detail::NextSchema next,
              detail::with_schema(*core.types.schemas.own, more, core.host));
    return detail::change_types(core, next);
}

Result<void> World::switch_off(std::string_view module_name) {
    detail::Core& core = detail::core_of(*this);
    core.commands.lock.require_unlocked("switch a module off");
    STELE_LET(const detail::NextSchema next,
              detail::without_module(*core.types.schemas.own, module_name, core.host));
    return detail::change_types(core, next);
}

} // namespace stele
