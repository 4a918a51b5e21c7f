// What `view`, `serve` and `diff --html` share.
#pragma once

#include "diff_commands.hpp"

#include <stele/view.hpp>

namespace cli {

inline constexpr const char* max_page_help = "The size that the page may have, in MiB (64)";

/// Pages get passed around, so their titles do not name folders.
std::string page_title(const std::string& input);
/// `max_page` is the value of `--max-page`.
stele::ViewOptions page_options(const std::optional<std::string>& max_page, std::string title);
/// To a file or `-`. If the page is too big, the error says which flags would help.
void write_page(stele::Result<std::string> page, const std::string& output);
/// Tells the reader of a page which filters were given, for a comparison or for one subject.
std::string filter_note(const CompareArguments& arguments, bool compared);
/// What the values of `--entity` name in the first journal, which is called `file`.
std::vector<stele::Entity> entities_called(const std::vector<std::string>& texts,
                                           std::span<const stele::Journal> journals,
                                           const std::string& file, stele::TickRange ticks);

} // namespace cli
