#include "git_config.hpp"

#include "console.hpp"
#include "git.hpp"

namespace cli {

void set_setting(const std::string& name, const std::string& value) {
    if (!git({"config", "--local", "--replace-all", name, value})) {
        throw Trouble("git could not set " + name);
    }
}

void unset_setting(const std::string& name) { git({"config", "--local", "--unset-all", name}); }

std::string tool_command(const std::string& program) {
    const std::filesystem::path called = stele::utf8_path(program);
    return shell_line({called.has_parent_path()
                           ? std::filesystem::absolute(called).lexically_normal().generic_string()
                           : program});
}

void set_diff_drivers(const std::string& tool) {
    for (const std::string driver : {"diff.stele", "diff.stele-json"}) {
        set_setting(driver + ".textconv", tool + " git-driver text --");
        set_setting(driver + ".xfuncname", "^([0-9]+v[0-9]+.*|[a-z].*)$");
    }
    set_setting("diff.stele.command", tool + " git-driver diff --");
}

void set_merge_drivers(const std::string& tool) {
    std::string driver;
    for (const char letter : tool) driver.append(letter == '%' ? 2 : 1, letter);
    const std::string words = " -- %O %A %B %L %P %S %X %Y";
    set_setting("merge.stele.name", "stele's three-way merge of worlds");
    set_setting("merge.stele.driver", driver + " git-driver merge" + words);
    set_setting("merge.stele-ancestors.driver", driver + " git-driver ancestors" + words);
    set_setting("merge.stele-ancestors.name", "stele's merge of several common ancestors");
    set_setting("merge.stele.recursive", "stele-ancestors");
}

void repair_merge_drivers(const std::string& tool) {
    if (git({"config", "--local", "merge.stele.recursive"}) != "binary\n") return;
    set_merge_drivers(tool);
    complain("this clone's merge settings were from stele 1, and have been replaced. If these "
             "branches have merged each other, take this merge back and make it again. Run "
             "`stele git-setup` to update the rest.");
}

} // namespace cli
