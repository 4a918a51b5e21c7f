#include "sql/text_table.hpp"

#include "store/write_lock.hpp"

namespace stele::detail {
namespace {

constexpr std::size_t piece_bytes = 1 << 18;

} // namespace

std::optional<TextFormat> text_format_of(const std::filesystem::path& path) {
    const bool gzip = has_ending(path, ".gz");
    const auto is = [&](const char* ending) {
        return has_ending(path, cat(ending, gzip ? ".gz" : ""));
    };
    if (!is(".csv") && !is(".jsonl") && !is(".ndjson")) return std::nullopt;
    return TextFormat{is(".csv"), gzip};
}

TextTable::TextTable(FileSystem::Output& file, TextFormat format,
                     std::span<const SqlColumn> columns)
    : file_(file), format_(format), columns_(columns), json_(columns) {
    if (format_.csv) append_csv_header(text_, columns_);
}

// zlib ignores a stream that was never started.
TextTable::~TextTable() { deflateEnd(&gzip_); }

Result<void> TextTable::add(TableRow row) {
    if (format_.csv) {
        append_csv_row(text_, columns_, row);
    } else {
        json_.append(text_, row);
    }
    return text_.size() < piece_bytes ? Result<void>() : write(false);
}

Result<void> TextTable::write(bool last) {
    std::string_view rest = text_;
    if (format_.gzip) {
        // One row can have more bytes than zlib can count.
        for (; rest.size() > piece_bytes; rest.remove_prefix(piece_bytes)) {
            STELE_TRY(compress(rest.substr(0, piece_bytes), false));
        }
        STELE_TRY(compress(rest, last));
    } else {
        STELE_TRY(write_all(file_, bytes_of(rest)));
    }
    text_.clear();
    return {};
}

Result<void> TextTable::compress(std::string_view piece, bool last) {
    if (packed_.empty()) {
        constexpr int with_gzip_header = MAX_WBITS + 16;
        constexpr int usual_memory_level = 8;
        packed_.resize(piece_bytes);
        // Even at its quickest, zlib takes about as long as all the rest of an export.
        if (deflateInit2(&gzip_, Z_BEST_SPEED, Z_DEFLATED, with_gzip_header, usual_memory_level,
                         Z_DEFAULT_STRATEGY) != Z_OK) {
            return Error(ErrorCode::limit, "there is not enough memory");
        }
    }
    gzip_.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(piece.data()));
    gzip_.avail_in = static_cast<uInt>(piece.size());
    do {
        gzip_.next_out = reinterpret_cast<Bytef*>(packed_.data());
        gzip_.avail_out = static_cast<uInt>(packed_.size());
        // A stream that has been started cannot fail.
        deflate(&gzip_, last ? Z_FINISH : Z_NO_FLUSH);
        STELE_TRY(write_all(file_, ByteView(packed_).first(packed_.size() - gzip_.avail_out)));
    } while (gzip_.avail_out == 0);
    return {};
}

} // namespace stele::detail
