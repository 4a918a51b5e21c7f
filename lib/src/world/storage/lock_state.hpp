// Whether a world is locked, and what becomes of a structural change while it is.
#pragma once

#include "world/storage/live_type.hpp"

#include <atomic>

namespace stele::detail {

/// Anything but `normal` comes with a lock, and does not queue changes.
enum class LockMode : std::uint8_t {
    normal,
    parallel, ///< They are misuse.
    adapting, ///< The same.
    /// The world is being overwritten or destroyed, and they are dropped: they come from
    /// destructors.
    replacing,
};

[[noreturn]] inline void refuse_in_mode(LockMode mode, std::string_view action,
                                        const LiveType* type, Entity entity) {
    misuse(cat("cannot ", action, type == nullptr ? "" : cat(" ", type->name()),
               entity ? cat(type == nullptr ? " " : " of ", entity) : "",
               mode == LockMode::parallel
                   ? " while par_each runs; for changes, its callback can take a JobCommands& first"
                   : " while an adapter runs"));
}

struct LockState {
    [[nodiscard]] bool locked() const { return count.load(std::memory_order_relaxed) != 0; }
    /// How many of the locks are the library's own, around an operation or a callback.
    [[nodiscard]] int internal_count() const {
        return count.load(std::memory_order_relaxed) / one_internal;
    }
    [[nodiscard]] bool drops_changes() const {
        return mode.load(std::memory_order_relaxed) == LockMode::replacing;
    }
    /// `type` and `entity` are for the message, and may be null.
    void require_mutable(std::string_view action, const LiveType* type = nullptr,
                         Entity entity = {}) const {
        const LockMode now = mode;
        if (now == LockMode::normal || now == LockMode::replacing) return;
        refuse_in_mode(now, action, type, entity);
    }
    void require_unlocked(std::string_view action) const {
        if (!locked()) return;
        misuse(cat("cannot ", action,
                   " while the world is locked, as by a query or an observer; do it afterwards"));
    }

    /// A `Lock` counts as 1, and an `InternalLock` as `one_internal`.
    std::atomic<int> count = 0;
    static constexpr int one_internal = 1 << 20;
    std::atomic<LockMode> mode = LockMode::normal;
};

/// The only lock, around one operation. No other thread may use a world that changes, so it needs
/// no atomic addition.
struct OperationLock : NonCopyable {
    explicit OperationLock(LockState& state) : count(state.count) {
        count.store(LockState::one_internal, std::memory_order_relaxed);
    }
    STELE_DETAIL_INLINE ~OperationLock() {
        count.store(count.load(std::memory_order_relaxed) - LockState::one_internal,
                    std::memory_order_relaxed);
    }
    std::atomic<int>& count;
};

/// A lock whose end runs nothing, for use inside an operation.
struct InternalLock : NonCopyable {
    explicit InternalLock(LockState& of) : state(of) {
        state.count.fetch_add(LockState::one_internal, std::memory_order_relaxed);
    }
    ~InternalLock() { state.count.fetch_sub(LockState::one_internal, std::memory_order_relaxed); }
    LockState& state;
};

/// The same, in another mode than `normal`.
struct ModeLock : InternalLock {
    /// A `UsageError` that names `action` unless the mode is `normal`.
    ModeLock(LockState& of, LockMode mode, std::string_view action) : InternalLock(of) {
        LockMode before = LockMode::normal;
        if (!state.mode.compare_exchange_strong(before, mode)) {
            refuse_in_mode(before, action, nullptr, {});
        }
    }
    ~ModeLock() { state.mode = LockMode::normal; }
};

} // namespace stele::detail
