// docs/compatibility.md says what each release promises.
#pragma once

/// The builds read this line.
#define STELE_VERSION "2.0.0"
/// 10000 * major + 100 * minor + patch, for `#if`.
#define STELE_VERSION_NUMBER 20000 // NOLINT(modernize-macro-to-enum)
