// One value, taken to another type and changed leaf by leaf on the way.
//
// It must take a value apart just as diff/compare_values.cpp does, since it follows those paths and
// keeps whatever they do not name.
#pragma once

#include "merge/typed.hpp"

#include <stele/diff.hpp>

namespace stele::detail {

class Carrier {
  public:
    /// Something that the new type has no place for. It is left out, or left zero.
    struct Loss {
        std::string path;
        Value value;
        /// Its field is gone. Otherwise it does not fit.
        bool dropped = false;
        friend bool operator==(const Loss&, const Loss&) = default;
    };

    /// `name` and `owner` are for errors.
    Carrier(std::string name, Entity owner) : name_(std::move(name)), owner_(owner) {}

    /// The change must outlive the carrier.
    Result<void> add(const Change& leaf);
    /// It fails only over a change.
    Result<Value> carry(const Type& from, const Type& to, Value value);
    [[nodiscard]] const std::vector<Loss>& losses() const { return losses_; }

    /// That `value` is what `change` has as its `before`, if it has one.
    Result<void> expect(const Type& type, const Value& value, const Change& change) const;

  private:
    struct Node {
        const Change* change = nullptr;
        /// Indices in `nodes_`, by step.
        std::map<std::string, std::size_t, std::less<>> under{};
    };

    [[nodiscard]] std::string place() const;
    [[nodiscard]] Error lacks(std::string_view step) const;
    const Node& take(Node& node, std::string_view step) const;
    Result<void> part(const Type& from, const Type& to, Value& value, const std::string& step,
                      const Node& node);
    Result<Value> added(const Type& type, const std::string& step, const Node& node);
    Result<void> removed(const Type& type, const Value& value, const std::string& step,
                         const Node& node);

    Result<void> whole(const Type& from, const Type& to, Value& value, const Node& node);
    // These take the steps that they follow out of `node`. False if the two have no common parts.
    Result<bool> parts(const Type& from, const Type& to, Value& value, Node& node);
    Result<void> structure(const Type& from, const Type& to, Value& value, Node& node);
    Result<void> map(const Type& from, const Type& to, Value& value, Node& node);

    std::string name_;
    Entity owner_;
    /// The first stands for any part that has no changes, and the second is the root.
    std::vector<Node> nodes_{2};
    std::string path_;
    std::vector<Loss> losses_;
};

} // namespace stele::detail
