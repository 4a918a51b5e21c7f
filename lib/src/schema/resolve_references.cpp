// From an outline to a graph with cycles. The outline may come from a file.
#include "base/support.hpp"
#include "schema/recursion.hpp"
#include "schema/type_node.hpp"

#include <algorithm>
#include <atomic>
#include <deque>
#include <map>

namespace stele {
namespace detail {
namespace {

using TypeNode = TypeAccess::Node;

/// Copies the nodes of an outline that have references in them, and points the copies to one
/// another. The rest of the outline is shared.
class ReferenceResolver {
  public:
    Result<void> collect(const Type& outline) {
        const TypeNode& node = node_of(outline);
        if (!node.open) return {};
        if (++links_ > max_recursive_links) {
            return Error(ErrorCode::limit, cat("the parts of a recursive type name one another "
                                               "more than ",
                                               max_recursive_links, " times"));
        }
        if (node.reference != 0) {
            references_.push_back(node.reference);
            return {};
        }
        if (copies_.contains(&node)) return {};
        TypeNode& copy = nodes_->emplace_back(underived(node));
        copy.recursive = true;
        copy.flat = false;
        copy.owner = nodes_;
        copy.facts.node = &copy;
        copies_[&node] = &copy;
        if (node.label != 0 && !labelled_.emplace(node.label, &copy).second) {
            return invalid("two types have the id ", node.label);
        }
        Result<void> outcome;
        each_inner(node, [&](const Type& inner) {
            if (outcome) outcome = collect(inner);
        });
        return outcome;
    }

    /// The first that names no label, or else 0.
    [[nodiscard]] std::uint32_t stray_reference() const {
        const auto stray = std::ranges::find_if(
            references_, [&](std::uint32_t label) { return !labelled_.contains(label); });
        return stray == references_.end() ? 0 : *stray;
    }

    Result<Type> finish() {
        if (const std::uint32_t stray = stray_reference()) {
            return invalid("no type has the id ", stray);
        }
        for (TypeNode& node : *nodes_) STELE_TRY(link(node));
        spread_entities();
        for (TypeNode& node : *nodes_) {
            STELE_TRY(check_optionals(node));
            STELE_TRY(derive_row(node, 1));
        }
        Type whole;
        TypeAccess::pointer(whole) = {nodes_, &nodes_->front().facts};
        return whole;
    }

  private:
    enum class Progress : std::uint8_t { waiting, deriving, derived };

    Result<void> link(TypeNode& node) {
        bool continues = false;
        each_inner(node, [&](Type& inner) {
            const TypeNode& old = node_of(inner);
            continues = continues || old.open || old.recursive;
            if (!old.open) return;
            TypeNode* target = old.reference != 0 ? labelled_.at(old.reference) : copies_.at(&old);
            TypeAccess::pointer(inner) = {std::shared_ptr<void>(), &target->facts};
        });
        // Sharing other types would let a short description stand for an enormous one.
        if (!continues) return invalid("only a recursive type can have an id");
        progress_[&node] = {&node, Progress::waiting};
        return {};
    }

    void spread_entities() {
        for (bool changed = true; std::exchange(changed, false);) {
            std::for_each(nodes_->rbegin(), nodes_->rend(), [&](TypeNode& node) {
                each_inner(node, [&](const Type& inner) {
                    if (!node.entities && node_of(inner).entities) changed = node.entities = true;
                });
            });
        }
    }

    static Result<void> check_optionals(const TypeNode& first) {
        const TypeNode* node = &first;
        for (std::size_t i = 0; node->kind == TypeKind::optional && node->element; ++i) {
            if (i == Type::max_depth) return invalid("an optional holds nothing but optionals");
            node = &node_of(*node->element);
        }
        return {};
    }

    Result<void> derive_row(const TypeNode& of, std::size_t depth) {
        const auto found = progress_.find(&of);
        if (found == progress_.end() || found->second.second == Progress::derived) return {};
        auto& [node, progress] = found->second;
        if (std::exchange(progress, Progress::deriving) == Progress::deriving) {
            return invalid("a type can hold itself only inside a list, set, map or optional");
        }
        if (depth > Type::max_depth) return types_too_deep();
        Result<void> outcome;
        if (!has_element(of.kind) || of.kind == TypeKind::array) {
            each_inner(of, [&](const Type& inner) {
                if (outcome) outcome = derive_row(node_of(inner), depth + 1);
            });
        }
        STELE_TRY(outcome);
        node->derive();
        progress = Progress::derived;
        return node->depth > Type::max_depth ? types_too_deep() : outcome;
    }

    std::shared_ptr<std::deque<TypeNode>> nodes_ = std::make_shared<std::deque<TypeNode>>();
    std::map<const TypeNode*, TypeNode*> copies_;
    std::map<std::uint32_t, TypeNode*> labelled_;
    std::vector<std::uint32_t> references_;
    std::map<const TypeNode*, std::pair<TypeNode*, Progress>> progress_;
    std::size_t links_ = 0;
};

} // namespace

Type reference_to(std::uint32_t label, TypeKind kind) {
    Type reference = TypeAccess::make({.reference = label});
    // It is new, so nothing else can see the change.
    const_cast<TypeNode&>(node_of(reference)).facts.kind = kind;
    return reference;
}

Type with_label(const Type& outline, std::uint32_t label) {
    TypeNode node = underived(node_of(outline));
    node.label = label;
    return TypeAccess::make(std::move(node));
}

std::uint32_t label_of(const Type& outline) { return node_of(outline).label; }
std::uint32_t reference_of(const Type& outline) { return node_of(outline).reference; }
bool has_references(const Type& outline) { return node_of(outline).open; }

Error types_too_deep() {
    return {ErrorCode::limit, cat("types nest more than ", Type::max_depth, " deep")};
}

Result<Type> resolve_references(const Type& outline) {
    if (!has_references(outline)) return outline;
    ReferenceResolver resolver;
    STELE_TRY(resolver.collect(outline));
    return resolver.finish();
}

} // namespace detail

Type Type::recursive(detail::FunctionRef<Type(const Type&)> define) {
    using namespace detail;
    static std::atomic<std::uint32_t> last_label = 0;
    std::uint32_t label = 0;
    while (label == 0) label = ++last_label;
    Type defined = define(reference_to(label));
    if (!has_references(defined)) return defined;
    if (reference_of(defined) != 0 || label_of(defined) != 0) {
        misuse("Type::recursive needs a struct, variant or container around self");
    }
    Type outline = with_label(defined, label);
    ReferenceResolver resolver;
    or_misuse(resolver.collect(outline));
    // It uses the self of a call around this one, which will resolve both.
    if (resolver.stray_reference() != 0) return outline;
    Result<Type> resolved = resolver.finish();
    if (!resolved) misuse(resolved.error().message());
    return std::move(*resolved);
}

} // namespace stele
