// What a `Viewer` shows until its subjects are replaced.
#pragma once

#include "view/frame.hpp"
#include "view/journal/question.hpp"

#include <stele/viewer.hpp>

namespace stele::detail {

/// A frame, and the worlds that it leads from and to.
struct ServedFrame {
    Snapshot before;
    Snapshot after;
    std::string text;
    /// `Detour` in viewer/types.d.ts, if this is not the tick that was asked for.
    Value detour{};
};

/// Any thread may call it.
class ViewSession {
  public:
    ViewSession() = default;
    ViewSession(const ViewSession&) = delete;
    ViewSession& operator=(const ViewSession&) = delete;
    virtual ~ViewSession() = default;

    /// `Outline` in viewer/types.d.ts. Its `version`, a number, grows when ticks have been
    /// replaced.
    virtual Result<Value> outline() = 0;
    /// The frame for the question's `tick`. If that cannot be shown, it is the nearest in the
    /// direction of `toward`, which is `earlier`, `later` or empty for either.
    virtual Result<ServedFrame> frame(const Question& question) = 0;
    /// The answer to any other question.
    virtual Result<Value> search(const Question& question) = 0;
};

using OpenJournalFunction = std::function<Result<Journal>()>;

Result<std::shared_ptr<ViewSession>> show_worlds(std::span<const Snapshot> worlds,
                                                 const ViewerOptions& options);
Result<std::shared_ptr<ViewSession>> show_journals(std::span<const OpenJournalFunction> journals,
                                                   const ViewerOptions& options);

} // namespace stele::detail
