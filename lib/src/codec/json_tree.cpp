#include "codec/json_tree.hpp"

#include "codec/json_place.hpp"
#include "types/suggest.hpp"
#include "types/text.hpp"

#include <rapidjson/error/en.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

/// What the deepest type needs, and well below what the parser's recursion can bear.
constexpr std::size_t max_nesting = Type::max_depth * 3 + 8;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are RapidJSON's

/// Unlike RapidJSON's own streams it is never copied, so a handler can ask it where the parser is.
struct JsonStream {
    using Ch = char;
    std::string_view text;
    std::size_t at;

    [[nodiscard]] char Peek() const { return at < text.size() ? text[at] : '\0'; }
    char Take() { return at < text.size() ? text[at++] : '\0'; }
    [[nodiscard]] std::size_t Tell() const { return at; }
    // Named by the parser, but called only when it parses in place.
    static char* PutBegin() { return nullptr; }
    static void Put(char) {}
    static std::size_t PutEnd(char*) { return 0; }
};

class JsonTree::Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
  public:
    Handler(JsonTree& tree, const JsonStream& stream, std::string_view postpone)
        : tree_(tree), stream_(stream), postpone_(postpone), last_end_(stream.at) {}

    bool Null() { return scalar(Json::Kind::null, "null"); }
    bool Bool(bool value) { return scalar(Json::Kind::boolean, value ? "true" : "false"); }
    bool RawNumber(const char* text, rapidjson::SizeType size, bool) {
        return scalar(Json::Kind::number, {text, size});
    }
    bool String(const char* text, rapidjson::SizeType size, bool) { return string({text, size}); }
    bool Key(const char* text, rapidjson::SizeType size, bool) {
        if (depth_ == 1) {
            postponing_ = !postpone_.empty() && std::string_view(text, size) == postpone_;
        }
        return string({text, size});
    }
    bool StartObject() { return open(Json::Kind::object); }
    bool StartArray() { return open(Json::Kind::array); }
    bool EndObject(rapidjson::SizeType) { return close(); }
    bool EndArray(rapidjson::SizeType) { return close(); }
    // NOLINTEND(readability-identifier-naming)

    std::optional<Error> error;

  private:
    [[nodiscard]] bool skipping() const { return postponing_ && depth_ > 2; }

    bool scalar(Json::Kind kind, std::string_view text) {
        if (!skipping()) {
            tree_.nodes_.push_back(
                {last_end_, tree_.texts_.size(), static_cast<std::uint32_t>(text.size()), kind});
            tree_.texts_ += text;
        }
        last_end_ = stream_.at;
        return true;
    }

    /// The parser refuses only a first half that lacks its second, and encodes a lone second half.
    bool string(std::string_view text) {
        if (text.find('\xED') != std::string_view::npos && !is_utf8(text)) {
            error =
                tree_.error_at(stream_.at - 1,
                               invalid("not valid JSON: this string has half of a surrogate pair"));
        }
        return !error && scalar(Json::Kind::string, text);
    }

    bool open(Json::Kind kind) {
        last_end_ = stream_.at;
        if (!skipping()) {
            const bool postponed = postponing_ && depth_ == 2;
            if (!postponed) open_.push_back(tree_.nodes_.size());
            tree_.nodes_.push_back(
                {stream_.at - 1, 0, 0, postponed ? Json::Kind::postponed : kind});
        }
        if (++depth_ > max_nesting) {
            error = tree_.error_at(
                stream_.at - 1,
                {ErrorCode::limit, cat("the JSON nests more than ", max_nesting, " deep")});
        }
        return !error;
    }

    bool close() {
        last_end_ = stream_.at;
        const bool kept = !skipping();
        --depth_;
        if (!kept) return true;
        const Json closed(tree_, open_.back());
        tree_.nodes_[open_.back()].at = tree_.nodes_.size();
        open_.pop_back();
        std::vector<Json::Member> members = closed.members();
        const auto key = [](const Json::Member& member) { return member.key.text(); };
        std::ranges::sort(members, {}, [&](const Json::Member& member) {
            return std::pair(key(member), member.key.index_);
        });
        if (const auto twice = std::ranges::adjacent_find(members, {}, key);
            twice != members.end()) {
            error = twice[1].key.fail("duplicate key ", quote(key(*twice)));
        }
        return !error;
    }

    JsonTree& tree_;
    const JsonStream& stream_;
    std::string_view postpone_;
    std::size_t last_end_;
    std::size_t depth_ = 0;
    bool postponing_ = false;
    std::vector<std::size_t> open_;
};

Result<Json> JsonTree::parse(std::string_view postpone) { return run(0, true, postpone); }

Result<Json> JsonTree::resume(Json postponed) {
    return postponed.is(Json::Kind::postponed)
               ? run(postponed.tree_->nodes_[postponed.index_].offset, false, {})
               : postponed;
}

Result<Json> JsonTree::run(std::size_t offset, bool whole, std::string_view postpone) {
    constexpr unsigned flags = rapidjson::kParseValidateEncodingFlag |
                               rapidjson::kParseNumbersAsStringsFlag |
                               rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
    nodes_.clear();
    texts_.clear();
    JsonStream stream{source_, offset};
    Handler handler(*this, stream, postpone);
    rapidjson::Reader reader;
    const rapidjson::ParseResult parsed =
        whole ? reader.Parse<flags>(stream, handler)
              : reader.Parse<flags | rapidjson::kParseStopWhenDoneFlag>(stream, handler);
    if (handler.error) return *handler.error;
    if (parsed.IsError()) {
        if (stream.at == source_.size()) {
            return error_at(stream.at, damaged("the JSON is cut short"));
        }
        const std::string_view rest = source_.substr(parsed.Offset());
        if (rest.starts_with("NaN") || rest.starts_with("Infinity")) {
            return error_at(parsed.Offset(),
                            invalid(R"(not valid JSON: write "nan", "inf" or "-inf", in quotes)"));
        }
        const bool encoding = parsed.Code() == rapidjson::kParseErrorStringInvalidEncoding;
        return error_at(
            parsed.Offset(),
            invalid("not valid JSON: ", encoding ? "the text is not UTF-8"
                                                 : rapidjson::GetParseError_En(parsed.Code())));
    }
    if (whole && stream.at != source_.size()) {
        return error_at(stream.at, invalid("not valid JSON: a zero byte follows the document"));
    }
    return Json(*this, 0);
}

std::size_t JsonTree::after(std::size_t index) const {
    const Node& node = nodes_[index];
    return node.kind == Json::Kind::array || node.kind == Json::Kind::object ? node.at : index + 1;
}

Error JsonTree::error_at(std::size_t offset, const Error& cause) const {
    return of_file_ ? cause.within(json_place(source_, offset)) : cause;
}

Json::Kind Json::kind() const { return tree_->nodes_[index_].kind; }

std::string_view Json::text() const {
    const JsonTree::Node& node = tree_->nodes_[index_];
    return node.kind > Json::Kind::string
               ? std::string_view()
               : std::string_view(tree_->texts_).substr(node.at, node.size);
}

std::vector<Json> Json::items() const {
    std::vector<Json> found;
    if (!is(Json::Kind::array)) return found;
    for (std::size_t i = index_ + 1; i < tree_->after(index_); i = tree_->after(i)) {
        found.push_back({*tree_, i});
    }
    return found;
}

std::vector<Json::Member> Json::members() const {
    std::vector<Member> found;
    if (!is(Json::Kind::object)) return found;
    found.reserve(4);
    for (std::size_t i = index_ + 1; i < tree_->after(index_); i = tree_->after(i + 1)) {
        found.push_back({{*tree_, i}, {*tree_, i + 1}});
    }
    return found;
}

std::optional<Json> Json::find(std::string_view key) const {
    for (std::size_t i = index_ + 1; is(Json::Kind::object) && i < tree_->after(index_);
         i = tree_->after(i + 1)) {
        if (Json(*tree_, i).text() == key) return Json(*tree_, i + 1);
    }
    return std::nullopt;
}

Error Json::error(const Error& cause) const {
    const std::string_view source = tree_->source_;
    std::size_t offset = source.find_first_not_of(" \t\r\n,:", tree_->nodes_[index_].offset);
    while (offset < source.size() && source[offset] == '/') {
        const std::string_view end = source[offset + 1] == '/' ? "\n" : "*/";
        offset = source.find_first_not_of(" \t\r\n,:", source.find(end, offset + 2) + end.size());
    }
    return tree_->error_at(offset, cause);
}

std::string Json::mismatch(std::string_view expected) const {
    const std::string found = is(Json::Kind::array)        ? "an array"
                              : kind() > Json::Kind::array ? "an object"
                              : is(Json::Kind::string)     ? quote(text())
                                                           : std::string(text().substr(0, 40));
    return cat("expected ", expected, ", found ", found);
}

Result<void> Json::expect(Json::Kind wanted, std::string_view what) const {
    constexpr std::array<std::string_view, 6> names{"null",     "true or false", "a number",
                                                    "a string", "an array",      "an object"};
    if (!is(wanted)) return fail(what, ": ", mismatch(names.at(static_cast<std::size_t>(wanted))));
    return {};
}

Result<void> Json::expect_keys(std::initializer_list<std::string_view> keys,
                               std::string_view what) const {
    STELE_TRY(expect(Json::Kind::object, what));
    for (const Member& member : members()) {
        if (std::ranges::find(keys, member.key.text()) != keys.end()) continue;
        std::string known;
        for (const std::string_view key : keys) known += cat(known.empty() ? "" : ", ", key);
        return member.key.fail("unknown key ", quote(member.key.text()), " in ", what,
                               ", which takes ", known, suggest(member.key.text(), keys));
    }
    return {};
}

Result<std::vector<Json::Member>> Json::section(std::string_view key) const {
    const std::optional<Json> found = find(key);
    if (!found) return std::vector<Member>();
    STELE_TRY(found->expect(Json::Kind::object, key));
    return found->members();
}

Result<std::vector<Json>> Json::list(std::string_view key) const {
    const std::optional<Json> found = find(key);
    if (!found) return std::vector<Json>();
    STELE_TRY(found->expect(Json::Kind::array, key));
    return found->items();
}

std::string_view as_utf8(std::string_view text, std::string& storage) {
    if (text.starts_with("\xEF\xBB\xBF")) return text.substr(3);
    if (text.size() < 2) return text;
    const bool big = text.starts_with("\xFE\xFF") || text[0] == '\0';
    if (!big && !text.starts_with("\xFF\xFE") && text[1] != '\0') return text;

    struct Output {
        using Ch [[maybe_unused]] = char;
        std::string& text;
        void Put(char byte) const { text += byte; } // NOLINT(readability-identifier-naming)
    } output{storage};
    const auto unit = [&](std::size_t at) -> unsigned {
        if (at + 1 >= text.size()) return 0;
        return static_cast<unsigned char>(text[at + (big ? 0 : 1)]) * 256U +
               static_cast<unsigned char>(text[at + (big ? 1 : 0)]);
    };
    for (std::size_t at = unit(0) == 0xFEFF ? 2 : 0; at < text.size(); at += 2) {
        unsigned code = unit(at);
        if (code >> 10 == 0x36 && unit(at + 2) >> 10 == 0x37) {
            at += 2;
            code = 0x10000 + ((code & 0x3FF) << 10) + (unit(at) & 0x3FF);
        }
        // A lone surrogate comes out as bytes that the parser refuses.
        rapidjson::UTF8<>::Encode(output, code);
    }
    return storage;
}

} // namespace stele::detail
