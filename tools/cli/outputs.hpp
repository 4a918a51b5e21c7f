#pragma once

#include "inputs.hpp"

namespace cli {

/// In its own form, unless `name` ends in `.json` or `.stele`, or is `-` for JSON on standard
/// output.
void write_world(const Source& source, const std::string& name, const stele::Limits& limits);

/// To a file, which must not have the name of a save.
void write_text(std::string_view text, const std::string& name, const stele::Limits& limits = {});

/// Refuses a name that promises another kind of file than an export.
void check_export_name(const std::string& name);

} // namespace cli
