/// @file
/// The version of stele. docs/compatibility.md says what each release promises.
#pragma once

/// The version as text. The build scripts read it from this line.
#define STELE_VERSION "2.0.0"
/// The version as `10000 * major + 100 * minor + patch`, for preprocessor conditions.
#define STELE_VERSION_NUMBER 20000 // NOLINT(modernize-macro-to-enum)
