#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace test {

/// A new empty folder, removed at the end of the test.
class Folder {
  public:
    struct Outcome {
        int status = 0;
        std::string out;
        std::string err;
    };

    Folder() : Folder(std::filesystem::temp_directory_path()) {}
    explicit Folder(const std::filesystem::path& parent);
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();

    std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
    [[nodiscard]] std::string read(const std::string& name) const;
    void write(const std::string& name, std::string_view bytes) const;
    /// Sorted.
    [[nodiscard]] std::vector<std::string> names() const;

    /// Runs a shell command here, with the programs that were just built first on the PATH.
    [[nodiscard]] Outcome run(const std::string& command) const;

  private:
    std::filesystem::path root_;
    std::filesystem::path path_;
};

} // namespace test
