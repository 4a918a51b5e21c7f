// JSON text as a tree that remembers where each value stood, and keeps numbers as they were
// written.
#pragma once

#include "types/support.hpp"

#include <initializer_list>

namespace stele::detail {

class JsonTree;

/// A value in a tree, valid until the tree parses again.
class Json {
  public:
    enum class Kind : std::uint8_t { null, boolean, number, string, array, object, postponed };
    struct Member;

    [[nodiscard]] Kind kind() const;
    [[nodiscard]] bool is(Kind wanted) const { return kind() == wanted; }
    /// Of a string, number or boolean.
    [[nodiscard]] std::string_view text() const;
    /// Empty for any other kind.
    [[nodiscard]] std::vector<Json> items() const;
    [[nodiscard]] std::vector<Member> members() const;
    [[nodiscard]] std::optional<Json> find(std::string_view key) const;

    /// `cause`, after the line, column and path of this value.
    [[nodiscard]] Error error(const Error& cause) const;
    template <class... Parts> [[nodiscard]] Error fail(const Parts&... parts) const {
        return error(invalid(parts...));
    }
    /// "expected ..., found ...".
    [[nodiscard]] std::string mismatch(std::string_view expected) const;

    /// `what` names this value in the error.
    Result<void> expect(Kind wanted, std::string_view what) const;
    /// An object with no keys but these.
    Result<void> expect_keys(std::initializer_list<std::string_view> keys,
                             std::string_view what) const;
    /// The members of the object under `key`, which may be absent.
    Result<std::vector<Member>> section(std::string_view key) const;
    /// The items of the array under `key`, which may be absent.
    Result<std::vector<Json>> list(std::string_view key) const;

  private:
    friend class JsonTree;
    Json(const JsonTree& tree, std::size_t index) : tree_(&tree), index_(index) {}

    const JsonTree* tree_;
    std::size_t index_;
};

struct Json::Member {
    Json key;
    Json value;
};

/// Accepts comments and trailing commas; refuses a key that an object has twice.
class JsonTree {
  public:
    /// `source` is UTF-8, and must outlive the tree. Errors give lines and columns if it is a
    /// file's.
    explicit JsonTree(std::string_view source, bool of_file = true)
        : source_(source), of_file_(of_file) {}

    /// The whole source. Containers in the array under the top-level key `postpone` are checked but
    /// not kept, so that a big world can be read one entity at a time.
    Result<Json> parse(std::string_view postpone = {});
    /// A postponed value of another tree over the same source.
    Result<Json> resume(Json postponed);

  private:
    friend class Json;
    class Handler;
    struct Node {
        /// In the source: at or before the value, with only punctuation and comments between.
        std::size_t offset = 0;
        /// In `texts_` for a scalar; for a container, the index after its last descendant.
        std::size_t at = 0;
        std::uint32_t size = 0;
        Json::Kind kind = Json::Kind::null;
    };

    Result<Json> run(std::size_t offset, bool whole, std::string_view postpone);
    [[nodiscard]] std::size_t after(std::size_t index) const;
    [[nodiscard]] Error error_at(std::size_t offset, const Error& cause) const;

    std::string_view source_;
    bool of_file_;
    std::vector<Node> nodes_;
    std::string texts_;
};

/// `text` without a byte-order mark. If it is UTF-16, the result is its UTF-8, held in `storage`.
std::string_view as_utf8(std::string_view text, std::string& storage);

} // namespace stele::detail
