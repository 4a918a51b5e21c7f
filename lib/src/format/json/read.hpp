// The parts of the JSON form that more than one document has.
#pragma once

#include "base/attempt.hpp"
#include "format/json/tree.hpp"
#include "format/signatures.hpp"
#include "schema/limits.hpp"

#include <stele/codec.hpp>

namespace stele::detail {

/// A value of `type`, as far as its text goes; `pack_value` checks the rest. `name` and `owner` are
/// for errors.
Result<Value> read_json_value(Json json, const Type& type, std::string_view name,
                              Entity owner = {});

/// The same from one piece of text.
Result<Value> parse_value(std::string_view json, const Type& type, std::string_view name,
                          Entity owner = {});

/// A value in the shape that its text gives it.
Result<Value> read_untyped(Json json);

/// An entity that is neither null nor local.
Result<Entity> read_id(Json json, std::string_view what);

Result<Schema> read_json_schema(Json json, const Limits& limits);

/// Refuses a world whose rows alone are past `max_bytes`, if its text could hide that.
Result<void> check_json_weight(Json root, std::string_view source, const Schema& schema,
                               const Limits& limits);

Result<void> check_format(Json root, std::string_view kind);

/// Parses a file that must say that it is a `stele-KIND` of a version that this reads, and gives
/// `read` its root and its text as UTF-8. `wanted` is for the error of another kind of file, and
/// `postpone` is that of `JsonTree::parse`.
template <class Read>
auto read_document(std::string_view text, std::string_view kind, std::string_view wanted,
                   std::string_view postpone, const Limits& limits, const Read& read) {
    return within_memory([&]() -> std::invoke_result_t<Read, Json, std::string_view> {
        if (identify(bytes_of(text)) != FileKind::json) return wrong_kind(bytes_of(text), wanted);
        STELE_TRY(check_file_size(text.size(), limits));
        std::string converted;
        const std::string_view source = as_utf8(text, converted);
        JsonTree tree(source);
        STELE_LET(const Json root, tree.parse(postpone));
        STELE_TRY(check_format(root, kind));
        return read(root, source);
    });
}

} // namespace stele::detail
