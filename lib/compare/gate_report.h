/* The document of `check`. One benchmark is shown in full, and several in a row each. */
#pragma once

#include "lib/compare/gate.h"

bool gate_report(const Gate *gate, GError **error);
