// What `view` and `diff --html` share.
#pragma once

#include "grammar.hpp"

namespace cli {

inline constexpr const char* max_page_help = "The size that the page may have, in MiB (64)";

/// Writes the page of `diff --html` to `arguments.html`.
void write_diff_page(const stele::Diff& changes, const Arguments& arguments);

} // namespace cli
