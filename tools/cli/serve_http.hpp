// The HTTP of `stele serve`. Only serve_http.cpp sees cpp-httplib, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>

namespace cli {

/// Gives one page, and the answers to its questions, to those on this machine who know a secret.
class LocalServer {
  public:
    using Answer = std::function<std::string(std::string_view question)>;

    /// Takes this port of 127.0.0.1, or with 0 any that is free.
    explicit LocalServer(std::uint16_t port);
    LocalServer(const LocalServer&) = delete;
    LocalServer& operator=(const LocalServer&) = delete;
    ~LocalServer();

    /// Of the page. It holds the secret.
    [[nodiscard]] std::string address() const;

    /// Serves until the process ends. `answer` is called from several threads at once.
    [[noreturn]] void run(const std::string& page, const Answer& answer);

  private:
    struct State;
    std::unique_ptr<State> state_;
};

} // namespace cli
