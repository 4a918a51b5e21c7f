#include <stele/viewer.hpp>

#include "base/attempt.hpp"
#include "base/support.hpp"
#include "view/bundle.hpp"
#include "view/journal/session.hpp"

#include <stele/text.hpp>

#include <deque>
#include <mutex>

namespace stele {

using namespace detail;

namespace {

Result<std::shared_ptr<ViewSession>> new_session(const std::vector<Viewer::Subject>& subjects,
                                                 const ViewerOptions& options) {
    if (subjects.empty() || subjects.size() > 2) misuse("a Viewer takes one subject or two");
    std::vector<Snapshot> worlds;
    std::vector<OpenJournalFunction> journals;
    for (const Viewer::Subject& subject : subjects) {
        if (const auto* world = std::get_if<Snapshot>(&subject)) {
            worlds.push_back(*world);
        } else {
            journals.push_back(std::get<OpenJournalFunction>(subject));
        }
    }
    if (!worlds.empty() && !journals.empty()) {
        return invalid(
            "a whole journal cannot be compared with one world; choose one of its ticks");
    }
    return within_memory([&] {
        return worlds.empty() ? show_journals(journals, options) : show_worlds(worlds, options);
    });
}

bool is_same_world(const Snapshot& a, const Snapshot& b) {
    return a.hash() == b.hash() && &a.schema() == &b.schema() && a.metadata() == b.metadata();
}

} // namespace

namespace detail {

/// A session, with the last few worlds that pages were sent from it, so that the next answer to
/// each holds only what differs.
class FrameSender {
  public:
    FrameSender(std::shared_ptr<ViewSession> shown, std::uint64_t number)
        : session(std::move(shown)), generation(number) {}

    /// Lines: what the page now has, a frame that leads to the start of the last, and that last.
    Result<std::string> frames(const Question& question) {
        STELE_LET(const ServedFrame frame, session->frame(question));
        std::unique_lock lock(mutex_);
        const std::optional<Snapshot> had = take(question.text("have"));
        std::string lines =
            to_json(Value::object({{"have", add(frame.after)}, {"detour", frame.detour}}));
        lock.unlock();
        if (!had || !is_same_world(*had, frame.before)) {
            (lines += '\n') += FrameWriter().lead(had, frame.before);
        }
        return std::move((lines += '\n') += frame.text);
    }

    const std::shared_ptr<ViewSession> session;
    /// How many came before it.
    const std::uint64_t generation;

  private:
    struct Sent {
        std::string name;
        Snapshot world;
    };

    std::optional<Snapshot> take(std::string_view name) {
        const auto found = std::ranges::find(sent_, name, &Sent::name);
        if (found == sent_.end()) return std::nullopt;
        Snapshot world = std::move(found->world);
        sent_.erase(found);
        return world;
    }

    /// Returns what the page calls it.
    std::string add(Snapshot world) {
        constexpr std::size_t most_pages = 4;
        if (sent_.size() == most_pages) sent_.pop_front();
        // With the hash, a page that has outlived another `Viewer` cannot mean another world.
        sent_.push_back(
            {cat(generation, ".", ++count_, "-", to_hex(world.hash())), std::move(world)});
        return sent_.back().name;
    }

    std::mutex mutex_;
    std::deque<Sent> sent_;
    std::uint64_t count_ = 0;
};

} // namespace detail

struct Viewer::Shared {
    std::mutex mutex;
    std::shared_ptr<FrameSender> sender;
    std::string complaint;

    Result<std::string> answer(std::string_view json) {
        STELE_LET(const Question question, Question::parse(json));
        std::unique_lock lock(mutex);
        const std::shared_ptr<FrameSender> shown = sender;
        const std::string complained = complaint;
        lock.unlock();
        if (question.text("ask") == "frames") return shown->frames(question);
        if (question.text("ask") != "outline") {
            STELE_LET(const Value found, shown->session->search(question));
            return to_json(found);
        }
        Result<Value> outline = shown->session->outline();
        // The journal that was open fails once another is being made in its place. The complaint
        // is about the file that is there now.
        if (!outline && !complained.empty()) return Error(outline.error().code(), complained);
        STELE_TRY(outline);
        (*outline)["version"] = cat(shown->generation, ".", (*outline)["version"].as_int());
        return to_json(outline->set("complaint", complained));
    }
};

Viewer::Viewer(std::unique_ptr<Shared> shared) : shared_(std::move(shared)) {}
Viewer::Viewer(Viewer&&) noexcept = default;
Viewer& Viewer::operator=(Viewer&&) noexcept = default;
Viewer::~Viewer() = default;

Result<Viewer> Viewer::open(const std::vector<Subject>& subjects, const ViewerOptions& options) {
    Viewer viewer(std::make_unique<Shared>());
    STELE_TRY(viewer.replace(subjects, options));
    return viewer;
}

Result<void> Viewer::replace(const std::vector<Subject>& subjects, const ViewerOptions& options) {
    STELE_LET(std::shared_ptr<ViewSession> session, new_session(subjects, options));
    const std::scoped_lock lock(shared_->mutex);
    const std::uint64_t generation = shared_->sender ? shared_->sender->generation + 1 : 0;
    shared_->sender = std::make_shared<FrameSender>(std::move(session), generation);
    shared_->complaint.clear();
    return {};
}

void Viewer::complain(std::string_view text) {
    const std::scoped_lock lock(shared_->mutex);
    shared_->complaint = printable(text);
}

std::string Viewer::page() { return bundled_viewer(""); }

std::string Viewer::answer(std::string_view question) {
    Result<std::string> answered = within_memory([&] { return shared_->answer(question); });
    if (answered) return std::move(*answered);
    return to_json(Value::object({{"error", printable(answered.error().message())}}));
}

} // namespace stele
