#include "serve_files.hpp"

#include "inputs.hpp"

namespace cli {

ServedFiles::ServedFiles(const std::vector<std::string>& names, const stele::Limits& limits)
    : limits_(limits) {
    for (const std::string& name : names) {
        Input& input = inputs_.emplace_back(Input{name});
        const auto path = stele::utf8_path(journal_before_at(name).value_or(name));
        if (name != "-" && stamp_of(path)) {
            input.file.emplace(path, limits);
        } else {
            input.world = read_world(name, limits);
        }
    }
}

ServedFiles::Subjects ServedFiles::read() const {
    Subjects subjects;
    for (const Input& input : inputs_) subjects.push_back(subject_of(input));
    return subjects;
}

void ServedFiles::refresh(stele::Viewer& viewer, const OptionsFor& options_for) {
    const std::scoped_lock lock(mutex_);
    bool changed = false;
    for (Input& input : inputs_) {
        if (!input.file) continue;
        if (input.file->replaced()) changed = true;
        // A tick that was missing may have been recorded since.
        if (unreadable_ && input.file->log_changed()) changed = true;
    }
    if (!changed) return;
    unreadable_ = true;
    try {
        const Subjects subjects = read();
        must(viewer.replace(subjects, options_for(subjects)));
        unreadable_ = false;
    } catch (const std::exception& failure) {
        viewer.complain(failure.what());
    }
}

stele::Viewer::Subject ServedFiles::subject_of(const Input& input) const {
    if (input.world) return *input.world;
    // Opening a pipe that has taken the file's name would wait for ever.
    if (!input.file->is_there()) throw Trouble(input.name + ": no such file");
    if (!is_journal(input.name)) return read_world(input.name, limits_);
    return [path = stele::utf8_path(input.name), limits = limits_] {
        return stele::Journal::open(path, {.read_only = true, .limits = limits});
    };
}

} // namespace cli
