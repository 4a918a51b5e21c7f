#include "format/signatures.hpp"

#include "base/text.hpp"

#include <stele/codec.hpp>

#include <rapidjson/encodedstream.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

namespace stele {

using namespace detail;

namespace {

/// Also when the file was cut within the signature, or one of its bytes has changed: that is
/// damage, which a caller may treat differently from a file of another kind.
bool resembles(std::string_view text, std::string_view signature) {
    if (text.size() < signature.size()) return !text.empty() && signature.starts_with(text);
    std::size_t wrong = 0;
    for (std::size_t i = 0; i < signature.size(); ++i) wrong += text[i] == signature[i] ? 0U : 1U;
    return wrong <= 1 || text.starts_with(signature.substr(0, 6));
}

} // namespace

FileKind identify(std::span<const std::byte> bytes) {
    const std::string_view text = text_of(bytes);
    if (resembles(text, binary_signature)) return FileKind::binary;
    if (text.starts_with(sqlite_signature)) {
        return text.size() < sqlite_header_size || text.substr(68).starts_with(journal_signature)
                   ? FileKind::journal
                   : FileKind::unknown;
    }
    rapidjson::MemoryStream stream(text.data(), text.size());
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> json(stream);
    rapidjson::SkipWhitespace(json);
    // An object or a comment.
    return json.Peek() == '{' || json.Peek() == '/' ? FileKind::json : FileKind::unknown;
}

Error detail::wrong_kind(ByteView bytes, std::string_view wanted) {
    if (bytes.empty()) return {ErrorCode::damaged, "the file is empty"};
    std::string found = "it starts with " + quote(text_of(bytes).substr(0, 12));
    switch (identify(bytes)) {
    case FileKind::binary: found = "it is a .stele file"; break;
    case FileKind::json: found = "it looks like JSON"; break;
    case FileKind::journal: found = "it is a journal"; break;
    case FileKind::unknown:
        if (is_export(text_of(bytes))) {
            found = "it is an export, which is for SQLite's own tools";
        } else if (text_of(bytes).starts_with(delta_signature)) {
            found = "it is a delta, which only apply_delta reads";
        } else if (text_of(bytes).starts_with(sqlite_signature)) {
            found = "it is another program's SQLite database";
        }
    }
    return {ErrorCode::foreign, cat("not ", wanted, ": ", found)};
}

Error detail::newer_format(std::uint64_t found, std::uint64_t newest_known) {
    return {ErrorCode::newer_format,
            cat("written in the newer format version ", found, "; this stele reads up to ",
                newest_known, ", so update it")};
}

} // namespace stele
