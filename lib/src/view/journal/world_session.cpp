// A served world, or the diff of two.
#include "base/support.hpp"
#include "view/journal/session.hpp"
#include "view/page.hpp"

namespace stele::detail {
namespace {

class WorldSession final : public ViewSession {
  public:
    WorldSession(Value outline, ServedFrame frame)
        : outline_(std::move(outline)), frame_(std::move(frame)) {
        outline_.set("version", 0);
    }

    Result<Value> outline() override { return outline_; }
    Result<ServedFrame> frame(const Question& /*question*/) override { return frame_; }
    Result<Value> search(const Question& /*question*/) override {
        return invalid("only a journal can be asked that");
    }

  private:
    Value outline_;
    ServedFrame frame_;
};

} // namespace

Result<std::shared_ptr<ViewSession>> show_worlds(std::span<const Snapshot> worlds,
                                                 const ViewerOptions& options) {
    const Snapshot& first = worlds.front();
    STELE_TRY(options.filter.check(first.schema(), worlds.back().schema()));
    const FrameWriter frames;
    if (worlds.size() == 1) {
        if (!options.filter.empty()) {
            return invalid("filters choose changes, so they need a journal or two worlds");
        }
        return std::make_shared<WorldSession>(
            basic_outline("world", options.title, options.note),
            ServedFrame{first, first, frames.lead(first, first, still_notes(first))});
    }
    STELE_LET(const Diff changes, options.keys.empty() ? diff(first, worlds.back(), options.filter)
                                                       : diff_by_key(first, worlds.back(),
                                                                     options.keys, options.filter));
    std::string text =
        frames.step(diff(first, changes.after()), changes.changes(), diff_notes(changes));
    return std::make_shared<WorldSession>(basic_outline("diff", options.title, options.note),
                                          ServedFrame{first, changes.after(), std::move(text)});
}

} // namespace stele::detail
