#pragma once

// The groups of options that several commands take. Each function starts its own heading.

#include "cli/request/form.hpp"

namespace zipper::cli {

void add_table_argument(Form& form, std::string& table);
void add_dry_run(Form& form, bool& dry_run);

/// Everything but the paths. A `prefix` such as `old-` goes before each name.
void add_input_options(Form& form, InputOptions& input, const std::string& prefix = "");
/// Rows go to standard output without `-o`. Call it after `add_input_options`, where a command has both.
void add_output_options(Form& form, OutputOptions& output);
void add_open_end(Form& form, std::string& open_end);
void add_table_options(Form& form, TableOptions& settings, bool needs_key);
void add_batch_options(Form& form, BatchOptions& batch);
void add_flat_options(Form& form, FlatOptions& flat);

}  // namespace zipper::cli
