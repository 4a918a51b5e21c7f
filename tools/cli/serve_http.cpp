// Any program on this machine, and any site in the user's browser, can reach the port. So nothing
// is done for a request until it has shown the secret, and the Host that a foreign site cannot
// have.

#include "serve_http.hpp"

#include "console.hpp"
#include "native/system.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <httplib.h>

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

namespace cli {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* loopback = "127.0.0.1";

/// `/`, 128 random bits in hex, and `/`.
std::string secret_path() {
    std::array<std::uint8_t, 16> bytes{};
    if (!fill_with_random(std::as_writable_bytes(std::span(bytes)))) {
        throw Trouble("the system gives no random numbers");
    }
    return fmt::format("/{:02x}/", fmt::join(bytes, ""));
}

/// In a time that does not depend on where they differ.
bool starts_with_secret(std::string_view path, std::string_view secret) {
    if (path.size() < secret.size()) return false;
    volatile int difference = 0;
    for (std::size_t i = 0; i < secret.size(); ++i) difference = difference | (path[i] ^ secret[i]);
    return difference == 0;
}

/// In place of cpp-httplib's options, under which two programs can listen on one port.
void keep_port_to_itself(socket_t socket) {
#ifdef SO_EXCLUSIVEADDRUSE
    const int option = SO_EXCLUSIVEADDRUSE;
#else
    // This only lets it follow a server that has just stopped.
    const int option = SO_REUSEADDR;
#endif
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, option, reinterpret_cast<const char*>(&on), sizeof on);
}

/// cpp-httplib has no switch against ranges or compression, and compressing takes far longer than
/// sending. It goes by the request, which is its own variable and not a constant.
void send_whole_and_plain(const Request& request) {
    auto& changed = const_cast<Request&>(request);
    changed.ranges.clear();
    changed.headers.erase("Accept-Encoding");
}

void send(Response& response, std::string body, const char* type) {
    response.status = 200;
    const auto text = std::make_shared<const std::string>(std::move(body));
    response.set_content_provider(
        text->size(), type, [text](std::size_t at, std::size_t left, httplib::DataSink& sink) {
            return sink.write(text->data() + at, std::min(left, largest_write));
        });
}

/// It also ends the connection, so that a body that was not read is never taken for a request.
/// cpp-httplib does that only when a provider of content fails, and it calls none for HEAD.
void refuse(const Request& request, Response& response, int status, const std::string& reason) {
    auto& changed = const_cast<Request&>(request);
    const bool head = std::exchange(changed.method, "GET") == "HEAD";
    changed.headers.erase("Connection");
    changed.headers.emplace("Connection", "close");
    response.status = status;
    const std::string text = reason + '\n';
    response.set_content_provider(text.size(), "text/plain; charset=utf-8",
                                  [=](std::size_t, std::size_t, httplib::DataSink& sink) {
                                      if (!head) sink.write(text.data(), text.size());
                                      return false;
                                  });
}

bool has_body(const Request& request) {
    return request.has_header("Transfer-Encoding") ||
           (request.has_header("Content-Length") &&
            request.get_header_value("Content-Length") != "0");
}

} // namespace

struct LocalServer::State {
    httplib::Server server;
    /// As a browser writes it in the Host header.
    std::string host;
    const std::string path = secret_path();

    void respond(const Request& request, Response& response, const std::string& page,
                 const Answer& answer) {
        if (request.get_header_value_count("Host") != 1 ||
            request.get_header_value("Host") != host) {
            return refuse(request, response, 403, "This server answers only at " + host + ".");
        }
        if (request.method != "GET" && request.method != "HEAD") {
            response.set_header("Allow", "GET, HEAD");
            return refuse(request, response, 405, "This server takes only GET and HEAD.");
        }
        if (has_body(request)) return refuse(request, response, 400, "A request takes no body.");
        if (!starts_with_secret(request.path, path)) {
            return refuse(request, response, 403,
                          "Open the whole address that `stele serve` printed. It is a new one "
                          "each time.");
        }
        const std::string_view name = std::string_view(request.path).substr(path.size());
        if (name.empty()) return send(response, page, "text/html; charset=utf-8");
        if (name != "ask") return refuse(request, response, 404, "There is no such page.");
        send(response, answer(request.get_param_value("q")), "application/json");
    }
};

LocalServer::LocalServer(std::uint16_t port) : state_(std::make_unique<State>()) {
    httplib::Server& server = state_->server;
    server.set_socket_options(keep_port_to_itself);
    // The page asks for every tick that it plays, so a round trip has to cost next to nothing.
    server.set_tcp_nodelay(true);
    server.set_keep_alive_max_count(INT32_MAX);
    // An open connection holds a thread, and a browser keeps up to six.
    server.new_task_queue = [] { return new httplib::ThreadPool(24); };
    server.set_payload_max_length(0);
    server.set_default_headers({
        {"Cache-Control", "no-store"},
        {"Content-Security-Policy", "frame-ancestors 'none'"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Referrer-Policy", "no-referrer"},
        {"X-Content-Type-Options", "nosniff"},
        {"X-Frame-Options", "DENY"},
    });

    const int bound = port == 0 ? server.bind_to_any_port(loopback)
                                : (server.bind_to_port(loopback, port) ? port : -1);
    if (bound < 0 && port == 0) throw Trouble("cannot listen on any port of 127.0.0.1");
    if (bound < 0) {
        throw Trouble("port " + std::to_string(port) +
                      " is taken or reserved; choose another, or leave --port out for a free one");
    }
    state_->host = loopback + (bound == 80 ? "" : ':' + std::to_string(bound));
}

LocalServer::~LocalServer() = default;

std::string LocalServer::address() const { return "http://" + state_->host + state_->path; }

void LocalServer::run(const std::string& page, const Answer& answer) {
    // Before routing, which would read a body.
    state_->server.set_pre_routing_handler([&](const Request& request, Response& response) {
        send_whole_and_plain(request);
        try {
            state_->respond(request, response, page, answer);
        } catch (const std::exception& failure) {
            refuse(request, response, 500, failure.what());
        }
        return httplib::Server::HandlerResponse::Handled;
    });
    state_->server.listen_after_bind();
    throw Trouble("the server can take no more connections");
}

} // namespace cli
