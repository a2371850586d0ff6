#pragma once

// Marks the public API. Everything else is hidden from a shared library's users.
#define PTXSIG_API __attribute__((visibility("default")))
