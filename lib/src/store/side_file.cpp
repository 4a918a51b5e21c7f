#include "store/side_file.hpp"

namespace stele::detail {

Result<SideFile> SideFile::open(const std::filesystem::path& path) {
    SideFile side;
    std::error_code ignored;
    // A second try is for one that went and came again.
    for (int tries = 0; !side.file_.is_open(); ++tries) {
        if (!std::filesystem::is_regular_file(path, ignored)) break;
        if (tries == 2) return Error(ErrorCode::io, "cannot read its -wal or -journal file");
        side.file_.open(path, std::ios::binary);
    }
    return side;
}

Result<Bytes> SideFile::read(std::uint64_t offset, std::size_t size) {
    Bytes bytes(size);
    file_.clear();
    file_.seekg(static_cast<std::streamoff>(offset));
    file_.read(reinterpret_cast<char*>(bytes.data()), static_cast<std::streamsize>(size));
    if (file_.bad()) return Error(ErrorCode::io, "cannot read its -wal or -journal file");
    if (!file_) bytes.clear();
    return bytes;
}

} // namespace stele::detail
