#include "store/replaceable.hpp"

#include "codec/signatures.hpp"

#include <array>

namespace stele::detail {
namespace {

constexpr std::size_t piece_size = 4096;
constexpr std::array<std::string_view, 4> contents_names{"world", "diff", "merge",
                                                         "file of another kind"};

/// Finds the `format` of JSON, a piece at a time. It does not parse, since a world with a typing
/// mistake in it is still worth keeping.
class FormatSearch {
  public:
    /// `other` until the format has been found.
    Contents add(std::string_view piece) {
        // The zeros are those of UTF-16.
        constexpr std::string_view blanks(" \t\r\n\0", 5);
        for (const char letter : piece) {
            if (blanks.find(letter) == std::string_view::npos) window_ += letter;
        }
        Contents found = Contents::other;
        std::size_t first = std::string::npos;
        for (const Contents kind : {Contents::world, Contents::diff, Contents::merge}) {
            const std::size_t at = window_.find(
                cat(R"("format":"stele-)", contents_names[static_cast<std::size_t>(kind)], "\""));
            if (at < first) found = kind;
            first = std::min(first, at);
        }
        constexpr std::size_t overlap = 32;
        window_.erase(0, window_.size() - std::min(window_.size(), overlap));
        return found;
    }

  private:
    std::string window_;
};

Result<Contents> contents_of_file(FileSystem& files, const Path& path) {
    const Result<Bytes> start = read_start(files, path, piece_size);
    if (failed_with(start, ErrorCode::not_found)) return Contents::other;
    STELE_TRY(start);
    Contents found = contents_of(text_of(*start));
    if (found == Contents::other && identify(*start) == FileKind::json) {
        const auto file = files.open(path);
        STELE_TRY(file);
        FormatSearch search;
        for (Bytes piece(piece_size); found == Contents::other;) {
            const Result<std::size_t> got = (*file)->read(piece);
            STELE_TRY(got);
            if (*got == 0) break;
            found = search.add(text_of(ByteView(piece).first(*got)));
        }
    }
    // Damage can take the signature and leave the rest.
    const bool named_as_save = !start->empty() && has_ending(path, u8".stele");
    return found == Contents::other && named_as_save ? Contents::world : found;
}

} // namespace

Contents contents_of(std::string_view text) {
    const FileKind kind = identify(bytes_of(text));
    if (kind == FileKind::binary) return Contents::world;
    Contents found = Contents::other;
    if (kind != FileKind::json) return found;
    FormatSearch search;
    for (std::size_t at = 0; at < text.size() && found == Contents::other; at += piece_size) {
        found = search.add(text.substr(at, piece_size));
    }
    return found;
}

Result<void> check_not_sqlite(FileSystem& files, const Path& path) {
    const Result<Bytes> start = read_start(files, path, sqlite_signature.size());
    if (failed_with(start, ErrorCode::not_found)) return {};
    STELE_TRY(start);
    if (text_of(*start).starts_with(sqlite_signature) ||
        text_of(*start).starts_with(wal_signature)) {
        return Error(ErrorCode::foreign, "will not replace a journal, or any file of SQLite's");
    }
    return {};
}

Result<void> check_same_contents(FileSystem& files, const Path& path, Contents output) {
    const Result<Contents> held = contents_of_file(files, path);
    STELE_TRY(held);
    if (*held == Contents::other || *held == output) return {};
    return Error(ErrorCode::foreign,
                 cat("will not replace a ", contents_names[static_cast<std::size_t>(*held)],
                     " with a ", contents_names[static_cast<std::size_t>(output)],
                     "; choose another name, or remove the file first"));
}

} // namespace stele::detail
