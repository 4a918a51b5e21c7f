// What an `extend` or `switch_off` does around its restore. The restore brings the saved state over
// to the new types. This sees to the rest, and leaves nothing that needs a replaced build's code.
//
// The world is as it was until `begin`, and nothing can fail after `prepare`.
#pragma once

#include "schema/module_builds.hpp"
#include "world/capture/transient_types.hpp"

namespace stele::detail {

class Handover : NonCopyable {
  public:
    Handover(Core& core, const NextSchema& next) : core_(core), next_(next), transient_(core) {}
    /// After a failure, it ends the new types.
    ~Handover();

    /// The world has the new types, and the old ones are inactive but still full.
    Result<void> prepare();
    /// Just before the restore writes.
    void begin() noexcept;
    /// After it has, and before its hooks run.
    void finish() noexcept;

  private:
    [[nodiscard]] bool is_replaced(Build build) const;
    Result<void> check_observers(const LiveType& changed);
    void prepare_kept_parts();
    void settle();

    Core& core_;
    const NextSchema& next_;
    TransientTypes transient_;
    /// The types that code which was compiled for them can no longer read.
    std::vector<const LiveType*> unreadable_;
    std::vector<ObserverId> ending_observers_;
    /// Each with the value that is to take the place of its object.
    std::vector<std::pair<std::shared_ptr<KeptPart>, std::optional<Value>>> parts_;
    bool settled_ = false;
};

} // namespace stele::detail
