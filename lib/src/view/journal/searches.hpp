// The questions of a served page that go through many ticks. The page asks them in short pieces, so
// that it can show progress and stop.
#pragma once

#include "view/journal/question.hpp"

#include <stele/viewer.hpp>

namespace stele::detail {

/// By the question's `ask`. There are one or two journals.
Result<Value> search_journals(std::span<const Journal> journals, const ViewerOptions& options,
                              const Question& question);

} // namespace stele::detail
