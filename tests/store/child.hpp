#pragma once

#include <stele/detail/function_ref.hpp>

#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <stdexcept>

namespace test {

/// A second process, which runs `work` and exits with 0 if that gave true. It does not outlive
/// this.
class Child {
  public:
    explicit Child(stele::detail::FunctionRef<bool()> work) : id_(fork()) {
        if (id_ < 0) throw std::runtime_error("cannot fork");
        if (id_ != 0) return;
        try {
            _exit(work() ? 0 : 1);
        } catch (...) {
            _exit(2);
        }
    }
    Child(const Child&) = delete;
    Child& operator=(const Child&) = delete;
    ~Child() { kill(); }

    /// Waits until it raises `SIGSTOP`, or gives false once it has ended.
    bool stops() {
        if (!ended_) ended_ = waitpid(id_, &status_, WUNTRACED) != id_ || !WIFSTOPPED(status_);
        return !ended_;
    }
    void resume() const { ::kill(id_, SIGCONT); }

    /// Returns whether that is what ended it.
    bool kill() {
        if (!ended_) ::kill(id_, SIGKILL);
        return !stops() && WIFSIGNALED(status_) && WTERMSIG(status_) == SIGKILL;
    }
    bool succeeds() { return !stops() && WIFEXITED(status_) && WEXITSTATUS(status_) == 0; }

  private:
    pid_t id_;
    int status_ = -1;
    bool ended_ = false;
};

} // namespace test
