#include "temporary_folder.hpp"

#include "console.hpp"
#include "native/system.hpp"

namespace cli {

TemporaryFolder::TemporaryFolder() {
    std::error_code failure;
    const std::filesystem::path parent = std::filesystem::temp_directory_path(failure);
    if (!failure) path_ = make_private_folder(std::filesystem::absolute(parent));
    if (path_.empty()) {
        throw Trouble("cannot make a temporary folder; set TMPDIR, or TMP on Windows, to a folder "
                      "that you can write to");
    }
}

TemporaryFolder::~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
}

} // namespace cli
