// One table as a file of text, which is written a piece at a time.
#pragma once

#include "base/support.hpp"
#include "sql/table.hpp"

#include <stele/file_system.hpp>

#include <zlib.h>

namespace stele::detail {

struct TextFormat {
    /// Otherwise it is JSON Lines.
    bool csv = false;
    bool gzip = false;
};

/// What the ending of the name asks for, if that is text.
std::optional<TextFormat> text_format_of(const std::filesystem::path& path);

class TextTable : NonCopyable {
  public:
    /// The file and the columns must outlive this.
    TextTable(FileSystem::Output& file, TextFormat format, std::span<const SqlColumn> columns);
    ~TextTable();

    Result<void> add(TableRow row);
    Result<void> finish() { return write(true); }

  private:
    Result<void> write(bool last);
    Result<void> compress(std::string_view piece, bool last);

    FileSystem::Output& file_;
    TextFormat format_;
    std::span<const SqlColumn> columns_;
    JsonLines json_;
    /// What the file has yet to get.
    std::string text_;
    z_stream gzip_{};
    /// Room for what zlib puts out. It is empty until `gzip_` has been started.
    Bytes packed_;
};

} // namespace stele::detail
