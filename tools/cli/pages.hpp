// What `view` and `diff --html` share.
#pragma once

#include <stele/view.hpp>

namespace cli {

inline constexpr const char* max_page_help = "The size that the page may have, in MiB (64)";

/// Pages get passed around, so their titles do not name folders.
std::string page_title(const std::string& input);
/// `max_page` is the value of `--max-page`.
stele::ViewOptions page_options(const std::optional<std::string>& max_page, std::string title);
/// To a file or `-`. If the page is too big, the error says which flags would help.
void write_page(stele::Result<std::string> page, const std::string& output);

} // namespace cli
