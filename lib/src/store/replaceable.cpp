#include "store/replaceable.hpp"

#include "format/signatures.hpp"

#include <array>

namespace stele::detail {
namespace {

constexpr std::size_t piece_size = 4096;
constexpr std::array<std::string_view, 4> contents_names{"world", "diff", "merge",
                                                         "file of another kind"};

/// Finds the `format` of JSON, a piece at a time; `other` until then. `window` carries the end of
/// one piece to the next. It does not parse, since a world with a typing mistake is still worth
/// keeping.
Contents find_format(std::string& window, std::string_view piece) {
    // The zeros are those of UTF-16.
    constexpr std::string_view blanks(" \t\r\n\0", 5);
    for (const char letter : piece) {
        if (blanks.find(letter) == std::string_view::npos) window += letter;
    }
    Contents found = Contents::other;
    std::size_t first = std::string::npos;
    for (const Contents kind : {Contents::world, Contents::diff, Contents::merge}) {
        const std::size_t at = window.find(
            cat(R"("format":"stele-)", contents_names[static_cast<std::size_t>(kind)], "\""));
        if (at < first) found = kind;
        first = std::min(first, at);
    }
    constexpr std::size_t overlap = 32;
    window.erase(0, window.size() - std::min(window.size(), overlap));
    return found;
}

Result<Contents> contents_of_file(FileSystem& files, const Path& path) {
    const Result<Bytes> start = read_start(files, path, piece_size);
    if (failed_with(start, ErrorCode::not_found)) return Contents::other;
    STELE_TRY(start);
    const FileKind kind = identify(*start);
    Contents found = kind == FileKind::binary ? Contents::world : Contents::other;
    if (kind == FileKind::json) {
        STELE_LET(const auto file, files.open(path));
        std::string window;
        for (Bytes piece(piece_size); found == Contents::other;) {
            STELE_LET(const std::size_t got, file->read(piece));
            if (got == 0) break;
            found = find_format(window, text_of(ByteView(piece).first(got)));
        }
    }
    // Damage can take the signature and leave the rest.
    const bool named_as_save = !start->empty() && has_ending(path, ".stele");
    return found == Contents::other && named_as_save ? Contents::world : found;
}

} // namespace

Contents contents_of(std::string_view text) {
    const FileKind kind = identify(bytes_of(text));
    if (kind == FileKind::binary) return Contents::world;
    Contents found = Contents::other;
    if (kind != FileKind::json) return found;
    std::string window;
    for (std::size_t at = 0; at < text.size() && found == Contents::other; at += piece_size) {
        found = find_format(window, text.substr(at, piece_size));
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
    STELE_LET(const Contents held, contents_of_file(files, path));
    if (held == Contents::other || held == output) return {};
    return Error(ErrorCode::foreign,
                 cat("will not replace a ", contents_names[static_cast<std::size_t>(held)],
                     " with a ", contents_names[static_cast<std::size_t>(output)],
                     "; choose another name, or remove the file first"));
}

} // namespace stele::detail
