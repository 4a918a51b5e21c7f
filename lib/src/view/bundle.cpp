#include "view/bundle.hpp"

namespace stele::detail {
namespace {

void fill_in(std::string& page, const std::string& name, std::string_view text) {
    page.replace(page.rfind('@' + name + '@'), name.size() + 2, text);
}

/// All the files with this ending but one.
std::string joined(const std::map<std::string, std::string>& files, std::string_view ending,
                   std::string_view but) {
    std::string all;
    for (const auto& [name, text] : files) {
        if (name.ends_with(ending) && name != but) all += '\n' + text;
    }
    return all;
}

} // namespace

std::string bundled_viewer(std::string_view blocks) {
    std::map<std::string, std::string> files = viewer_files();
    // A page on disk cannot import, so the modules share one scope. Only main.js runs anything.
    std::string script = joined(files, ".js", "main.js") + '\n' + files["main.js"];
    for (std::size_t at = 0; (at = script.find("\nimport ", at)) != std::string::npos;) {
        script.erase(at, script.find(';', at) + 1 - at);
    }
    for (std::size_t at = 0; (at = script.find("\nexport ", at)) != std::string::npos;) {
        script.erase(at + 1, 7);
    }
    std::string page = files["page.html"];
    for (const auto& [name, text] : files) {
        if (name.ends_with(".html") && name != "page.html") fill_in(page, name, text);
    }
    fill_in(page, "connect", blocks.empty() ? "'self'" : "data:");
    fill_in(page, "style", files["page.css"] + joined(files, ".css", "page.css"));
    fill_in(page, "script", script);
    fill_in(page, "blocks", blocks);
    return page;
}

} // namespace stele::detail
