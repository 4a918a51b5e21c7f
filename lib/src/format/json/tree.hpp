// JSON text as a tree that remembers where each value stood, and keeps numbers as they were
// written.
#pragma once

#include "base/support.hpp"

#include <stele/detail/function_ref.hpp>

#include <initializer_list>
#include <list>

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
    /// Visits items until `visit` returns false. Unlike `items` it needs no memory for all of them,
    /// so an item is valid only during its visit.
    void each_item(FunctionRef<bool(Json)> visit) const;

    /// Whether this is an array of so many values that the tree does not keep them.
    [[nodiscard]] bool is_long() const;

    /// This value as the source has it.
    [[nodiscard]] std::string_view source() const;
    /// `cause`, after the line, column and path of this value, or of the part with this `source`.
    [[nodiscard]] Error error(const Error& cause) const { return error(cause, source()); }
    [[nodiscard]] Error error(const Error& cause, std::string_view part) const;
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
    /// The string under `key`, which may be absent.
    Result<std::string> text_at(std::string_view key) const;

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

/// Accepts comments and trailing commas; refuses a key that an object has twice. A long array is
/// folded: its items are checked but not kept, and are parsed again when they are asked for.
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
        std::size_t end = 0;
        /// In `texts_` for a scalar; for a container, the index after its last descendant.
        std::size_t at = 0;
        std::uint32_t size = 0;
        Json::Kind kind = Json::Kind::null;
        bool folded = false;
    };

    /// `visit` takes the items of the array at `offset`, in place of the tree.
    Result<Json> run(std::size_t offset, bool whole, std::string_view postpone,
                     const FunctionRef<bool(Json)>* visit = nullptr);
    [[nodiscard]] std::size_t after(std::size_t index) const;
    [[nodiscard]] Error error_at(std::size_t offset, const Error& cause) const;

    std::string_view source_;
    bool of_file_;
    std::vector<Node> nodes_;
    std::string texts_;
    /// What `Json::items` has parsed again.
    mutable std::list<JsonTree> unfolded_;
};

/// `text` without a byte-order mark. UTF-16 or UTF-32 is converted, into `storage`.
std::string_view as_utf8(std::string_view text, std::string& storage);

/// `line 9, column 31 (entities[2].components.Health)`, for an offset up to which `source` is JSON.
std::string json_place(std::string_view source, std::size_t offset);

} // namespace stele::detail
