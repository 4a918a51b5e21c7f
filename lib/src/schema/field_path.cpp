#include "schema/field_path.hpp"

#include "base/support.hpp"
#include "schema/layout.hpp"

#include <algorithm>
#include <charconv>

namespace stele::detail {
namespace {

/// The length of the step that `path` starts with; 0 if it starts with none.
std::size_t step_length(std::string_view path) {
    if (path[0] == '.') return std::min(path.find_first_of(".[", 1), path.size());
    int depth = 0;
    bool quoted = false;
    for (std::size_t i = 0; path[0] == '[' && i < path.size(); ++i) {
        if (quoted && path[i] == '\\') {
            ++i;
        } else if (path[i] == '"') {
            quoted = !quoted;
        } else if (!quoted && path[i] == '[') {
            ++depth;
        } else if (!quoted && path[i] == ']' && --depth == 0) {
            return i + 1;
        }
    }
    return 0;
}

/// The type that the step leads to, or null.
const Type* take_step(PathStep& step) {
    const Type& type = *step.container;
    const std::string_view text = step.text;
    for (const Field& field : type.fields()) {
        if (text == field_step(field.name) || (text[0] == '[' && text == key_step(field.name))) {
            step.index = static_cast<std::size_t>(&field - type.fields().data());
            return &field.type;
        }
    }
    if (text[0] != '[') return nullptr;
    if (type.kind() == TypeKind::map) return &type.element().fields()[1].type;
    if (!is_sequence(type)) return nullptr;
    const auto [end, problem] = std::from_chars(&text[1], &text.back(), step.index);
    return problem == std::errc() && end == &text.back() ? &type.element() : nullptr;
}

/// Unless the whole is to be `kept`, an element takes the place of its list, which stays packed.
Value* step_into(Value& value, const PathStep& step, bool kept) {
    const Type& type = *step.container;
    if (!type.fields().empty()) {
        const std::string& name = type.fields()[step.index].name;
        return value.find(name) == nullptr ? nullptr : &value[name];
    }
    if (type.kind() != TypeKind::map) {
        if (step.index >= value.size()) return nullptr;
        return kept ? &value[step.index] : &(value = value.item(step.index));
    }
    for (std::size_t i = 0; i < value.size(); ++i) {
        if (key_step(value[i][0]) == step.text) return &value[i][1];
    }
    return nullptr;
}

Value* follow_steps(const Type& type, Value& value, std::span<const PathStep> steps, bool kept) {
    Value* part = &value;
    const Type* at = &type;
    for (const PathStep& step : steps) {
        for (; at->kind() == TypeKind::optional; at = &at->element()) {
            if (part->is_null()) return nullptr;
            if (can_be_null(at->element())) part = &(*part)[0];
        }
        part = step_into(*part, step, kept);
        if (part == nullptr) return nullptr;
        at = !at->fields().empty()         ? &at->fields()[step.index].type
             : at->kind() == TypeKind::map ? &at->element().fields()[1].type
                                           : &at->element();
    }
    return part;
}

} // namespace

std::string join_path(std::string_view type, std::string_view path) {
    return cat(type, path.empty() || path[0] == '[' ? "" : ".", path);
}

std::optional<std::vector<std::string>> split_path(std::string_view path) {
    const std::string whole = cat(path.starts_with('[') ? "" : ".", path);
    std::vector<std::string> steps;
    for (std::string_view rest = whole; !rest.empty(); rest.remove_prefix(steps.back().size())) {
        if (steps.emplace_back(rest.substr(0, step_length(rest))).empty()) return std::nullopt;
    }
    return steps;
}

std::variant<std::vector<PathStep>, Fault> parse_path(const Type& type, std::string_view path) {
    const auto texts = split_path(path);
    if (!texts) return Fault{cat(quote(path), " is not a path such as pos.x or cells[3]")};
    std::vector<PathStep> steps;
    std::string done;
    const Type* at = &type;
    for (const std::string& text : *texts) {
        while (at->kind() == TypeKind::optional) at = &at->element();
        PathStep& step = steps.emplace_back(PathStep{at, text});
        at = take_step(step);
        if (at == nullptr) {
            return Fault{cat("there is no ", quote(text.substr(text[0] == '.' ? 1 : 0)), " in ",
                             cut_short(to_string(*step.container), 120)),
                         printable(done)};
        }
        done += text;
    }
    return steps;
}

Value* follow_path(const Type& type, Value& value, std::span<const PathStep> steps) {
    return follow_steps(type, value, steps, true);
}

std::optional<Value> value_at(const Type& type, Value value, std::span<const PathStep> steps) {
    Value* part = follow_steps(type, value, steps, false);
    return part == nullptr ? std::nullopt : std::optional(std::move(*part));
}

} // namespace stele::detail
