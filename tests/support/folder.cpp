#include "support/folder.hpp"

#ifndef _WIN32
#include <sys/wait.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <random>
#include <sstream>

namespace test {

namespace fs = std::filesystem;

Folder::Folder(const fs::path& parent) {
    std::random_device random;
    do {
        root_ = parent / ("stele-test-" + std::to_string(random()));
    } while (!fs::create_directory(root_));
    path_ = root_ / "files";
    fs::create_directory(path_);
}

Folder::~Folder() {
    std::error_code ignored;
    fs::remove_all(root_, ignored);
}

std::string Folder::read(const std::string& name) const {
    const std::ifstream file(path_ / name, std::ios::binary);
    if (!file) throw std::runtime_error("cannot read " + name);
    std::ostringstream bytes;
    bytes << file.rdbuf();
    return bytes.str();
}

void Folder::write(const std::string& name, std::string_view bytes) const {
    // Overwriting in place makes some file systems flush.
    fs::remove(path_ / name);
    std::ofstream(path_ / name, std::ios::binary) << bytes;
}

std::vector<std::string> Folder::names() const {
    std::vector<std::string> found;
    for (const fs::directory_entry& entry : fs::directory_iterator(path_)) {
        found.push_back(entry.path().filename().string());
    }
    std::ranges::sort(found);
    return found;
}

#ifndef _WIN32
Folder::Outcome Folder::run(const std::string& command) const {
    const std::string line = "cd '" + path_.string() +
                             "' && PATH='" STELE_PROGRAMS "':\"$PATH\" && { " + command +
                             "\n} </dev/null >../out 2>../err";
    const int status = std::system(line.c_str());
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -1, read("../out"), read("../err")};
}
#endif

} // namespace test
