// Walks of recursive types that come to an end: their parts, their equality and their outlines.
#include "schema/recursion.hpp"
#include "schema/type_node.hpp"

#include <algorithm>
#include <map>
#include <mutex>
#include <set>

namespace stele::detail {
namespace {

std::vector<const Type*> recursive_inner(const Type& type) {
    std::vector<const Type*> found;
    each_inner(node_of(type), [&](const Type& inner) {
        if (inner.is_recursive()) found.push_back(&inner);
    });
    return found;
}

/// Gives the recursive parts of a type numbers, which are the same for equal ones. It starts from
/// those that look alike, and splits them by the numbers of their inner types until none splits.
std::map<const void*, std::size_t> number_equal_parts(const Type& type) {
    const std::vector<const Type*> parts = recursive_parts(type);
    std::map<const void*, std::size_t> positions;
    for (const Type* part : parts) positions.emplace(identity_of(*part), positions.size());
    std::vector<const Type*> looks;
    std::vector<std::size_t> numbers;
    std::vector<std::vector<std::size_t>> inner(parts.size());
    for (const Type* part : parts) {
        for (const Type* one : recursive_inner(*part)) {
            inner[numbers.size()].push_back(positions.at(identity_of(*one)));
        }
        const auto alike = std::ranges::find_if(
            looks, [&](const Type* known) { return same_outside_recursion(*known, *part); });
        numbers.push_back(static_cast<std::size_t>(alike - looks.begin()));
        if (alike == looks.end()) looks.push_back(part);
    }
    for (std::size_t count = looks.size(); count != parts.size();) {
        std::map<std::vector<std::size_t>, std::size_t> split;
        std::vector<std::size_t> next;
        next.reserve(parts.size());
        for (std::size_t i = 0; i < parts.size(); ++i) {
            std::vector<std::size_t> key{numbers[i]};
            for (const std::size_t one : inner[i]) key.push_back(numbers[one]);
            next.push_back(split.try_emplace(std::move(key), split.size()).first->second);
        }
        if (std::exchange(count, split.size()) == split.size()) break;
        numbers = std::move(next);
    }
    for (auto& [identity, position] : positions) position = numbers[position];
    return positions;
}

class OutlineWriter {
  public:
    /// The first walk finds out which parts come up again, and the second labels those.
    static Type outline(const Type& type) {
        OutlineWriter writer(type);
        writer.write(type, 1, true);
        writer.labels_.clear();
        writer.last_label_ = 0;
        return writer.write(type, 1, true);
    }

  private:
    explicit OutlineWriter(const Type& type) : numbers_(number_equal_parts(type)) {}

    /// The entry of a map is not written `alone`, so it has no label.
    Type write(const Type& type, std::size_t depth, bool alone) {
        if (!type.is_recursive()) return type;
        // `Type::check` refuses this, so it only has to end.
        if (depth > Type::max_depth) return {};
        std::uint32_t label = 0;
        if (alone && can_have_label(type)) {
            const std::size_t number = numbers_.at(identity_of(type));
            if (const auto known = labels_.find(number); known != labels_.end()) {
                repeated_.insert(number);
                return reference_to(known->second);
            }
            label = labels_[number] = repeated_.contains(number) ? ++last_label_ : 0;
        }
        TypeAccess::Node node = underived(node_of(type));
        node.label = label;
        each_inner(node, [&](Type& inner) {
            inner = write(inner, depth + 1, type.kind() != TypeKind::map);
        });
        return TypeAccess::make(std::move(node));
    }

    std::map<const void*, std::size_t> numbers_;
    std::set<std::size_t> repeated_;
    std::map<std::size_t, std::uint32_t> labels_;
    std::uint32_t last_label_ = 0;
};

} // namespace

bool can_have_label(const Type& type) {
    if (!type.is_recursive()) return false;
    // A container leaves the label to the struct, variant or map in it, if it comes to one.
    const Type* at = &type;
    for (std::size_t i = 0; i < Type::max_depth; ++i, at = &at->element()) {
        if (!has_element(at->kind()) || at->kind() == TypeKind::map) return i == 0;
    }
    return true;
}

std::vector<const Type*> recursive_parts(const Type& type) {
    std::vector<const Type*> parts{&type};
    std::set<const void*> seen{identity_of(type)};
    for (std::size_t i = 0; i < parts.size(); ++i) {
        for (const Type* inner : recursive_inner(*parts[i])) {
            if (seen.insert(identity_of(*inner)).second) parts.push_back(inner);
        }
    }
    return parts;
}

void each_type(const Type& type, FunctionRef<void(const Type&)> visit) {
    const auto visit_part = [&](const Type& part) {
        visit(part);
        each_inner(node_of(part), [&](const Type& inner) {
            if (!inner.is_recursive()) each_type(inner, visit);
        });
    };
    if (!type.is_recursive()) return visit_part(type);
    for (const Type* part : recursive_parts(type)) visit_part(*part);
}

/// Hopcroft and Karp's test: parts that have been compared count as one from then on.
bool same_recursive_type(const Type& a, const Type& b) {
    std::map<const void*, const void*> joined;
    const auto leader = [&](const Type& type) {
        const void* at = identity_of(type);
        for (auto next = joined.find(at); next != joined.end(); next = joined.find(at)) {
            if (const auto further = joined.find(next->second); further != joined.end()) {
                next->second = further->second;
            }
            at = next->second;
        }
        return at;
    };
    std::vector<std::pair<const Type*, const Type*>> waiting{{&a, &b}};
    while (!waiting.empty()) {
        const auto [one, other] = waiting.back();
        waiting.pop_back();
        const std::pair leaders(leader(*one), leader(*other));
        if (leaders.first == leaders.second) continue;
        if (!same_outside_recursion(*one, *other)) return false;
        joined.insert(leaders);
        const std::vector<const Type*> these = recursive_inner(*one);
        const std::vector<const Type*> those = recursive_inner(*other);
        for (std::size_t i = 0; i < these.size(); ++i) waiting.emplace_back(these[i], those[i]);
    }
    return true;
}

const Type& outline_of(const Type& type) {
    if (!type.is_recursive()) return type;
    static std::mutex mutex;
    const std::scoped_lock lock(mutex);
    std::optional<Type>& outline = node_of(type).outline;
    if (!outline) outline = OutlineWriter::outline(type);
    return *outline;
}

} // namespace stele::detail
