// The files of viewer/ as one page.
#pragma once

#include <map>
#include <string>

namespace stele::detail {

/// The HTML, CSS and JavaScript of viewer/, by file name. The build embeds them.
std::map<std::string, std::string> viewer_files();

/// `blocks` are the elements that hold a page's data. A page without any asks its server.
std::string bundled_viewer(std::string_view blocks);

} // namespace stele::detail
