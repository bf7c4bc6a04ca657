#pragma once

// The options of the commands that make and read wide tables.

#include "cli/request/form.hpp"
#include "zipper/commands.hpp"

namespace zipper::cli {

void describe(Form& form, Enrich& enrich);
void describe(Form& form, Dau& dau);
void describe(Form& form, Orders& orders);

/// What `export` takes for the state of `dau` or `orders`.
void add_view_options(Form& form, Export& command);

}  // namespace zipper::cli
