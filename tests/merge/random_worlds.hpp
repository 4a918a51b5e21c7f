#pragma once

#include <stele/stele.hpp>

#include <random>

namespace test {

/// Small worlds of any shape, drawn from so few names and values that two have much in common.
class RandomWorlds {
  public:
    explicit RandomWorlds(unsigned seed) : random_(seed) {}

    stele::Schema schema();
    /// The same with some types, fields and options changed.
    stele::Schema later(const stele::Schema& earlier);
    stele::Snapshot world(const stele::Schema& schema);

  private:
    std::size_t below(std::size_t bound) { return random_() % bound; }
    stele::Type type(int depth);
    stele::Type recursive(int depth);
    stele::Type changed(const stele::Type& old);
    stele::Type changed_parts(const stele::Type& old);
    std::vector<stele::Field> fields(int depth);
    stele::Value value(const stele::Type& of);
    stele::Value value_by_kind(const stele::Type& of, bool is_last);
    stele::Entity handle();
    stele::Declaration declaration(stele::Role role, const std::string& name);
    void link(stele::SnapshotBuilder& builder, const stele::Declaration& relation,
              std::vector<stele::Entity> living);

    std::mt19937 random_;
    /// The recursive structs that are being changed, each with what stands for its new self.
    std::vector<std::pair<stele::Type, stele::Type>> changing_;
    /// Of recursive types, around the value that is being made.
    int levels_ = 0;
};

} // namespace test
