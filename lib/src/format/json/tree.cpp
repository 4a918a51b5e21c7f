#include "format/json/tree.hpp"

#include "base/text.hpp"
#include "schema/suggest.hpp"

#include <rapidjson/encodedstream.h>
#include <rapidjson/error/en.h>
#include <rapidjson/memorystream.h>
#include <rapidjson/reader.h>

#include <algorithm>
#include <array>

namespace stele::detail {
namespace {

/// What the deepest type or value needs, and well below what the parser's recursion can bear.
constexpr std::size_t max_nesting = Type::max_value_depth + Type::max_depth + 8;
/// An array with more nodes below it is folded.
constexpr std::size_t max_array_nodes = 2048;

} // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are RapidJSON's

class JsonTree::Handler : public rapidjson::BaseReaderHandler<rapidjson::UTF8<>, Handler> {
  public:
    Handler(JsonTree& tree, const rapidjson::MemoryStream& stream, bool whole,
            std::string_view postpone, const FunctionRef<bool(Json)>* visit)
        : tree_(tree), stream_(stream), whole_(whole), postpone_(postpone), visit_(visit),
          last_end_(stream.Tell()) {}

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
            tree_.nodes_.push_back({last_end_, stream_.Tell(), tree_.texts_.size(),
                                    static_cast<std::uint32_t>(text.size()), kind});
            tree_.texts_ += text;
        }
        last_end_ = stream_.Tell();
        return end_value();
    }

    /// Drops the items of an array that is visited or folded.
    bool end_value() {
        if (open_.empty() || (postponing_ && depth_ >= 2)) return true;
        const std::size_t index = open_.back();
        Node& array = tree_.nodes_[index];
        if (array.kind != Json::Kind::array) return true;
        if (!whole_ && depth_ == 1) {
            if (visit_ == nullptr) return true;
            if (!(*visit_)(Json(tree_, 1))) return false;
        } else if (!array.folded && tree_.nodes_.size() - index <= max_array_nodes) {
            return true;
        }
        array.folded = true;
        // Until it closes, `at` is where its texts start.
        tree_.texts_.resize(array.at);
        tree_.nodes_.resize(index + 1);
        tree_.unfolded_.clear();
        return true;
    }

    /// The parser refuses only a first half that lacks its second, and encodes a lone second half.
    bool string(std::string_view text) {
        if (text.find('\xED') != std::string_view::npos && !is_utf8(text)) {
            error =
                tree_.error_at(stream_.Tell() - 1,
                               invalid("not valid JSON: this string has half of a surrogate pair"));
        }
        return !error && scalar(Json::Kind::string, text);
    }

    bool open(Json::Kind kind) {
        last_end_ = stream_.Tell();
        if (!skipping()) {
            const bool postponed = postponing_ && depth_ == 2;
            if (!postponed) open_.push_back(tree_.nodes_.size());
            tree_.nodes_.push_back({stream_.Tell() - 1, stream_.Tell(), tree_.texts_.size(), 0,
                                    postponed ? Json::Kind::postponed : kind});
        }
        if (++depth_ > max_nesting) {
            error = tree_.error_at(
                stream_.Tell() - 1,
                {ErrorCode::limit, cat("the JSON nests more than ", max_nesting, " deep")});
        }
        return !error;
    }

    bool close() {
        last_end_ = stream_.Tell();
        const bool kept = !skipping();
        --depth_;
        if (!kept) return true;
        const Json closed(tree_, open_.back());
        tree_.nodes_[open_.back()].at = tree_.nodes_.size();
        tree_.nodes_[open_.back()].end = stream_.Tell();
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
        return !error && end_value();
    }

    JsonTree& tree_;
    /// The parser does not copy this kind of stream, so it always says where the parser is.
    const rapidjson::MemoryStream& stream_;
    bool whole_;
    std::string_view postpone_;
    const FunctionRef<bool(Json)>* visit_;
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

Result<Json> JsonTree::run(std::size_t offset, bool whole, std::string_view postpone,
                           const FunctionRef<bool(Json)>* visit) {
    constexpr unsigned flags = rapidjson::kParseValidateEncodingFlag |
                               rapidjson::kParseNumbersAsStringsFlag |
                               rapidjson::kParseCommentsFlag | rapidjson::kParseTrailingCommasFlag;
    nodes_.clear();
    texts_.clear();
    unfolded_.clear();
    rapidjson::MemoryStream stream(source_.data(), source_.size());
    stream.src_ += offset;
    Handler handler(*this, stream, whole, postpone, visit);
    rapidjson::Reader reader;
    const rapidjson::ParseResult parsed =
        whole ? reader.Parse<flags>(stream, handler)
              : reader.Parse<flags | rapidjson::kParseStopWhenDoneFlag>(stream, handler);
    if (handler.error) return *handler.error;
    if (parsed.IsError() && visit == nullptr) {
        if (stream.Tell() == source_.size()) {
            return error_at(stream.Tell(), damaged("the JSON is cut short"));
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
    if (whole && stream.Tell() != source_.size()) {
        return error_at(stream.Tell(), invalid("not valid JSON: a zero byte follows the document"));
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
    if (const JsonTree::Node& node = tree_->nodes_[index_]; node.folded) {
        JsonTree& again = tree_->unfolded_.emplace_back(tree_->source_, tree_->of_file_);
        return again.run(node.offset, false, {})->items();
    }
    for (std::size_t i = index_ + 1; i < tree_->after(index_); i = tree_->after(i)) {
        found.push_back({*tree_, i});
    }
    return found;
}

bool Json::is_long() const { return tree_->nodes_[index_].folded; }

void Json::each_item(FunctionRef<bool(Json)> visit) const {
    if (const JsonTree::Node& node = tree_->nodes_[index_]; node.folded) {
        (void)JsonTree(tree_->source_, tree_->of_file_).run(node.offset, false, {}, &visit);
    } else {
        (void)std::ranges::all_of(items(), visit);
    }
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

std::string_view Json::source() const {
    const std::string_view source = tree_->source_;
    std::size_t offset = source.find_first_not_of(" \t\r\n,:", tree_->nodes_[index_].offset);
    while (offset < source.size() && source[offset] == '/') {
        const std::string_view end = source[offset + 1] == '/' ? "\n" : "*/";
        offset = source.find_first_not_of(" \t\r\n,:", source.find(end, offset + 2) + end.size());
    }
    return source.substr(offset, tree_->nodes_[index_].end - offset);
}

Error Json::error(const Error& cause, std::string_view part) const {
    return tree_->error_at(static_cast<std::size_t>(part.data() - tree_->source_.data()), cause);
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

Result<std::string> Json::text_at(std::string_view key) const {
    const std::optional<Json> found = find(key);
    if (!found) return std::string();
    STELE_TRY(found->expect(Json::Kind::string, key));
    return std::string(found->text());
}

std::string_view as_utf8(std::string_view text, std::string& storage) {
    rapidjson::MemoryStream bytes(text.data(), text.size());
    rapidjson::AutoUTFInputStream<unsigned, rapidjson::MemoryStream> input(bytes);
    if (input.GetType() == rapidjson::kUTF8) return text.substr(input.HasBOM() ? 3 : 0);

    struct Output {
        using Ch [[maybe_unused]] = char;
        std::string& text;
        void Put(char byte) const { text += byte; } // NOLINT(readability-identifier-naming)
    } output{storage};
    using ToUtf8 = rapidjson::Transcoder<rapidjson::AutoUTF<unsigned>, rapidjson::UTF8<>>;
    while (input.Peek() != 0 || input.Tell() != text.size()) {
        // The parser refuses this byte, and says where it is.
        if (!ToUtf8::Transcode(input, output)) storage += '\xFF';
    }
    return storage;
}

} // namespace stele::detail
